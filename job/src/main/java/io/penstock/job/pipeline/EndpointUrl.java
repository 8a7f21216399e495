package io.penstock.job.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.job.engines.Engines;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a database URL. No message quotes it, since it may hold a password. */
public final class EndpointUrl {
    // The login runs to the last @ before the host, so a password needs no escaping but for %.
    private static final Pattern URL = Pattern.compile(
            "(?:jdbc:)?(?<scheme>[a-z]+)://(?:(?<user>[^:/?]*)(?::(?<password>.*))?@)?"
                    + "(?<host>[\\w.-]+|\\[[\\da-fA-F:.]+])(?::(?<port>\\d{1,5}))?/(?<database>[^?/]+)(?:\\?(?<query>.*))?");

    private static final int MAX_PORT = 65_535;

    private EndpointUrl() {}

    /** The function makes the error for a mistake, with the place where the URL was written. */
    public static Endpoint parse(String role, Function<String, PenstockException> errors, String url) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches() || (parts.group("port") != null && Integer.parseInt(parts.group("port")) > MAX_PORT)) {
            throw errors.apply(
                    "the %s's url must look like postgres://user@host:5432/database or mysql://user@host:3306/database."
                            .formatted(role));
        }
        String engine = Engines.nameOf(parts.group("scheme"))
                .orElseThrow(() -> errors.apply(
                        "this release does not support %s:// URLs. Use postgres://, mysql://, mariadb:// or vitess://."
                                .formatted(parts.group("scheme"))));
        Map<String, String> parameters = parameters(errors, parts.group("query"));
        String user = parts.group("user") != null ? decode(errors, parts.group("user")) : parameters.get("user");
        String password =
                parts.group("password") != null ? decode(errors, parts.group("password")) : parameters.get("password");
        parameters.keySet().removeAll(Set.of("user", "password"));
        if (user == null || user.isEmpty()) {
            throw errors.apply(
                    "the %s's url has no user. Write it as %s://user@host/database.".formatted(role, engine));
        }
        Set<String> known = Engines.parametersOf(engine);
        for (String name : parameters.keySet()) {
            if (!known.contains(name)) {
                throw errors.apply("the %s's url has the unknown parameter %s. Did you mean %s?"
                        .formatted(role, name, Spelling.nearest(name, known).orElseThrow()));
            }
        }
        return new Endpoint(
                role,
                engine,
                parts.group("host"),
                parts.group("port") == null ? null : Integer.valueOf(parts.group("port")),
                decode(errors, parts.group("database")),
                user,
                password == null ? null : new Password(Password.Origin.LITERAL, password),
                parameters);
    }

    private static Map<String, String> parameters(Function<String, PenstockException> errors, @Nullable String query) {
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

    private static String decode(Function<String, PenstockException> errors, String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw errors.apply(
                    "the url has a % that starts no escape. Write it as %25, or give the password under its own key.");
        }
    }
}
