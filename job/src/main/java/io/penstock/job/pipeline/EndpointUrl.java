package io.penstock.job.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.url.UrlRules;
import io.penstock.job.engines.Engines;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a database URL. No message quotes it, since it may hold a password. */
public final class EndpointUrl {
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[\\da-fA-F:.]+])(?::(\\d{1,5}))?");

    static final String HOSTS = ADDRESS + "(?:," + ADDRESS + "){0,15}";
    // The login runs to the last @ before the host, so a password needs no escaping but for %. SQLAlchemy names its
    // driver after a plus.
    private static final Pattern URL = Pattern.compile(
            "(?:jdbc:)?(?<scheme>[a-z][a-z\\d]*)(?:\\+\\w+)?://(?:(?<user>[^:/?]*)(?::(?<password>.*))?@)?"
                    + "(?<hosts>" + HOSTS + ")/(?<database>[^?/]+)(?:\\?(?<query>.*))?");
    private static final int MAX_PORT = 65_535;

    private EndpointUrl() {}

    /** The function makes the error for a mistake, with the place where the URL was written. */
    public static Endpoint parse(String role, Function<String, PenstockException> errors, String url) {
        Matcher parts = URL.matcher(url.strip());
        List<Endpoint.Address> hosts = parts.matches() ? addresses(parts.group("hosts")) : List.of();
        if (hosts.isEmpty()) {
            throw errors.apply(
                    "the %s's url must look like postgres://user@host:5432/database or mysql://user@host:3306/database."
                            .formatted(role));
        }
        String engine = Engines.nameOf(parts.group("scheme"))
                .orElseThrow(() -> errors.apply(
                        "this release does not support %s:// URLs for the %s. Use postgres://, mysql://, mariadb:// or vitess://. A pipeline's target can also be kafka://, file: or stdout:."
                                .formatted(parts.group("scheme"), role)));
        Map<String, String> parameters = parameters(errors, parts.group("query"));
        String user = parts.group("user") != null ? decode(errors, parts.group("user")) : parameters.get("user");
        String password =
                parts.group("password") != null ? decode(errors, parts.group("password")) : parameters.get("password");
        parameters.keySet().removeAll(Set.of("user", "password"));
        if (user == null || user.isEmpty()) {
            throw errors.apply(
                    "the %s's url has no user. Write it as %s://user@host/database.".formatted(role, engine));
        }
        UrlRules rules = Engines.urlRulesOf(engine);
        if (hosts.size() > 1 && !rules.severalHosts()) {
            throw errors.apply(
                    "the %s's url has several hosts, and a %s:// URL takes one. Name one, or a load balancer."
                            .formatted(role, engine));
        }
        return new Endpoint(
                role,
                engine,
                hosts.get(0).host(),
                hosts.get(0).port(),
                decode(errors, parts.group("database")),
                user,
                password == null ? null : new Password(Password.Origin.LITERAL, password),
                rules.standardize(parameters, mistake -> errors.apply("the %s's url %s".formatted(role, mistake))),
                hosts.subList(1, hosts.size()));
    }

    /** Returns empty if a port is out of range. */
    static List<Endpoint.Address> addresses(String hosts) {
        List<Endpoint.Address> all = ADDRESS.matcher(hosts)
                .results()
                .map(address -> new Endpoint.Address(
                        address.group(1), address.group(2) == null ? null : Integer.valueOf(address.group(2))))
                .toList();
        return all.stream().anyMatch(host -> host.port() != null && host.port() > MAX_PORT) ? List.of() : all;
    }

    static Map<String, String> parameters(Function<String, PenstockException> errors, @Nullable String query) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : Objects.toString(query, "").split("&", -1)) {
            String[] sides = pair.split("=", 2);
            if (sides.length == 2) {
                parameters.put(sides[0], decode(errors, sides[1]));
            } else if (!pair.isEmpty()) {
                throw errors.apply("a parameter of the url has no value. Write each as name=value.");
            }
        }
        return parameters;
    }

    static String decode(Function<String, PenstockException> errors, String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw errors.apply(
                    "the url has a % that starts no escape. Write it as %25, or give the password under its own key.");
        }
    }
}
