package io.penstock.backup.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an s3:// URL. Any part of a wrong one could be a secret, so errors repeat no value and keep no cause. */
final class S3Url {
    private static final Pattern PARTS = Pattern.compile("(?is)s3://([^/?]*)/?([^?]*?)/*(?:\\?(.*))?");
    // A secret key may have slashes in it.
    private static final Pattern USER_INFO = Pattern.compile("(?s)[^/]*//(?:[^/?]*|[^/?]*:.*)@");
    private static final Pattern BUCKET = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9._-]{1,253}[a-zA-Z0-9]");
    private static final Pattern REGION = Pattern.compile("[a-zA-Z0-9_-]{1,63}");
    private static final Pattern CREDENTIAL_NAME = Pattern.compile("(?i)key|secret|token|password|credential");
    private static final Pattern PLAIN_NAME = Pattern.compile("[a-zA-Z][a-zA-Z0-9_.-]{0,23}");
    private static final int MAX_PORT = 65_535;

    private S3Url() {}

    static StoreLocation parse(String text) {
        if (USER_INFO.matcher(text).lookingAt()) {
            throw credentialsRefusal();
        }
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches() || !BUCKET.matcher(parts.group(1)).matches()) {
            throw new IllegalArgumentException("it names no valid bucket; write s3://bucket/prefix, "
                    + "and add ?endpoint=https://host:port for a server other than Amazon's");
        }
        String prefix = parts.group(2);
        if (!prefix.isEmpty() && !Keys.isValid(prefix)) {
            throw new IllegalArgumentException("its prefix has a backslash, or an empty, . or .. part; remove that");
        }
        Map<String, String> parameters = parameters(parts.group(3));
        String endpoint = parameters.get("endpoint");
        String region = parameters.get("region");
        if (region != null && !REGION.matcher(region).matches()) {
            throw new IllegalArgumentException("its region is not a region's name; give one such as us-east-1");
        }
        return new StoreLocation(parts.group(1), prefix, endpoint == null ? null : endpoint(endpoint), region);
    }

    private static Map<String, String> parameters(@Nullable String query) {
        Map<String, String> parameters = new HashMap<>();
        if (query == null || query.isEmpty()) {
            return parameters;
        }
        for (String parameter : query.split("&", -1)) {
            int equals = parameter.indexOf('=');
            if (equals < 0) {
                throw new IllegalArgumentException("a parameter has no value; write endpoint=URL or region=NAME");
            }
            String name = parameter.substring(0, equals);
            if (!name.equals("endpoint") && !name.equals("region")) {
                throw unknownParameter(name);
            }
            if (parameters.put(name, parameter.substring(equals + 1)) != null) {
                throw new IllegalArgumentException("the parameter %s is given twice; keep one".formatted(name));
            }
        }
        return parameters;
    }

    private static URI endpoint(String text) {
        URI uri;
        try {
            uri = URI.create(URLDecoder.decode(text, UTF_8).replaceFirst("/+$", ""));
        } catch (IllegalArgumentException e) {
            throw endpointRefusal();
        }
        if (uri.toString().contains("@")) {
            throw credentialsRefusal();
        }
        boolean isHttp = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
        boolean hasExtras = uri.getRawQuery() != null || uri.getRawFragment() != null;
        if (!isHttp || hasExtras || uri.getHost() == null || uri.getPort() > MAX_PORT) {
            throw endpointRefusal();
        }
        return uri;
    }

    private static IllegalArgumentException unknownParameter(String name) {
        if (CREDENTIAL_NAME.matcher(name).find()) {
            return credentialsRefusal();
        }
        String which = PLAIN_NAME.matcher(name).matches() ? "the parameter " + name : "a parameter";
        return new IllegalArgumentException(which + " is unknown; use only endpoint and region");
    }

    private static IllegalArgumentException endpointRefusal() {
        return new IllegalArgumentException("its endpoint is not an HTTP URL; write endpoint=https://host:port");
    }

    private static IllegalArgumentException credentialsRefusal() {
        return new IllegalArgumentException(
                "it holds credentials; put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead");
    }
}
