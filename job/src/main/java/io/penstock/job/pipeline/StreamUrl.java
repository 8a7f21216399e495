package io.penstock.job.pipeline;

import io.penstock.dialects.url.UrlRules;
import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.PenstockException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URL of a target that is a stream of events. No message quotes it, since it may hold a password. */
final class StreamUrl {
    private static final Pattern KAFKA = Pattern.compile("kafka://(?:(?<user>[^:/?]*)(?::(?<password>.*))?@)?(?<hosts>"
            + EndpointUrl.HOSTS + ")/(?<prefix>[A-Za-z0-9._-]{1,100})(?:\\?(?<query>.*))?");
    private static final Pattern FILE = Pattern.compile("file:(?://(?=/))?(?!//)(?<path>.*[^/])");
    private static final UrlRules KAFKA_RULES =
            new UrlRules(Set.of("sslmode", "sslrootcert"), Map.of(), Set.of(), true);

    private StreamUrl() {}

    /** Returns empty if the URL's scheme is not a stream's. A file's relative path starts at the given directory. */
    static Optional<Endpoint> parse(Function<String, PenstockException> errors, String written, Path directory) {
        String url = written.strip();
        return switch (url.split(":", 2)[0]) {
            case Streams.KAFKA -> Optional.of(kafka(errors, url));
            case Streams.FILE -> Optional.of(file(errors, url, directory));
            case Streams.STDOUT -> {
                if (!url.matches(Streams.STDOUT + "(:/*)?")) {
                    throw errors.apply("the url of standard output is \"stdout:\", with nothing after it.");
                }
                yield Optional.of(local(Streams.STDOUT, ""));
            }
            default -> Optional.empty();
        };
    }

    private static Endpoint kafka(Function<String, PenstockException> errors, String url) {
        Matcher parts = KAFKA.matcher(url);
        List<Endpoint.Address> hosts = parts.matches() ? EndpointUrl.addresses(parts.group("hosts")) : List.of();
        if (hosts.isEmpty()) {
            throw errors.apply(
                    "the target's url must look like kafka://host:9092/prefix. The prefix begins each topic's name, and may have letters, digits, dots, hyphens and underscores.");
        }
        String password = parts.group("password");
        return new Endpoint(
                "target",
                Streams.KAFKA,
                hosts.get(0).host(),
                hosts.get(0).port(),
                parts.group("prefix"),
                EndpointUrl.decode(errors, Objects.toString(parts.group("user"), "")),
                password == null ? null : new Password(Password.Origin.LITERAL, EndpointUrl.decode(errors, password)),
                KAFKA_RULES.standardize(
                        EndpointUrl.parameters(errors, parts.group("query")),
                        mistake -> errors.apply(
                                "the target's url %s A producer's options go under `kafka`.".formatted(mistake))),
                hosts.subList(1, hosts.size()));
    }

    private static Endpoint file(Function<String, PenstockException> errors, String url, Path directory) {
        Matcher parts = FILE.matcher(url);
        String path = parts.matches() ? EndpointUrl.decode(errors, parts.group("path")) : "";
        if (path.isEmpty() || path.contains("\0")) {
            throw errors.apply(
                    "the target's url must look like file:///path/changes.jsonl, with three slashes, or like file:changes.jsonl for a file beside this one.");
        }
        return local(Streams.FILE, directory.resolve(path).normalize().toString());
    }

    private static Endpoint local(String scheme, String path) {
        return new Endpoint("target", scheme, "", null, path, "", null, Map.of());
    }
}
