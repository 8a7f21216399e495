package io.penstock.backup.store;

import java.io.Serializable;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a store is. It holds no credentials.
 *
 * @param bucket null for a directory
 * @param path an absolute directory, or a prefix in the bucket, which may be empty and has no slash at either end
 * @param endpoint null to leave it to the AWS SDK's settings
 * @param region null to leave it to the AWS SDK's settings
 */
public record StoreLocation(
        @Nullable String bucket,
        String path,
        @Nullable URI endpoint,
        @Nullable String region) implements Serializable {
    // A mistyped URL must not pass for a relative directory. One letter is a Windows drive.
    private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+):/|(?i:s3):");

    /**
     * Reads a directory, a {@code file://} URL or {@code s3://bucket/prefix?endpoint=URL&region=NAME}.
     *
     * @param base what a relative directory is resolved against
     * @throws IllegalArgumentException with a reason and a remedy, which repeat nothing that could be a secret
     */
    public static StoreLocation parse(String text, Path base) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("it is empty; give a directory or s3://bucket/prefix");
        }
        Matcher url = SCHEME.matcher(text);
        if (!url.lookingAt()) {
            return directory(text, base);
        }
        String scheme = text.substring(0, text.indexOf(':')).toLowerCase(Locale.ROOT);
        return switch (scheme) {
            case "s3" -> S3Url.parse(text);
            case "file" -> directory(pathOfFileUrl(text), base);
            default ->
                throw new IllegalArgumentException(
                        "the scheme %s is unknown; give a directory or s3://bucket/prefix".formatted(scheme));
        };
    }

    /** Touches neither disk nor network. A directory is made on the first write. */
    public Store open() {
        return bucket == null ? new DirectoryStore(this) : new S3Store(this, bucket);
    }

    /** The text has no parameters or trailing slash, so that a slash and a key can follow. */
    @Override
    public String toString() {
        return bucket == null ? path : "s3://" + bucket + (path.isEmpty() ? "" : "/" + path);
    }

    /** Returns the text that {@link #parse} reads back, for a command that is printed. */
    public String url() {
        String parameters = Stream.of(
                        endpoint == null ? null : "endpoint=" + endpoint, region == null ? null : "region=" + region)
                .filter(Objects::nonNull)
                .collect(Collectors.joining("&"));
        return this + (parameters.isEmpty() ? "" : "?" + parameters);
    }

    private static StoreLocation directory(String text, Path base) {
        try {
            return new StoreLocation(
                    null, base.resolve(text).toAbsolutePath().normalize().toString(), null, null);
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("no path can have one of its characters; choose another directory");
        }
    }

    private static String pathOfFileUrl(String text) {
        try {
            return Path.of(URI.create(text.replace(" ", "%20"))).toString();
        } catch (IllegalArgumentException e) {
            // The cause would repeat the URL.
            throw new IllegalArgumentException(
                    "a file URL has an absolute path and nothing else; write file:///path, or only the path");
        }
    }
}
