package io.penstock.model.access;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database or a stream of events, and how to log in to it.
 *
 * @param role "source" or "target", for messages
 * @param engine the URL's scheme, in its usual spelling
 * @param host empty for a file and for standard output
 * @param database or the prefix of Kafka's topics, or a file's path
 * @param port null for the engine's default
 * @param otherHosts those that the URL names after the first
 */
public record Endpoint(
        String role,
        String engine,
        String host,
        @Nullable Integer port,
        String database,
        String user,
        @Nullable Password password,
        Map<String, String> parameters,
        List<Address> otherHosts)
        implements Serializable {

    /** The parameter that says in which zone an application means its plain timestamps. */
    public static final String TIME_ZONE = "serverTimezone";

    private static final Pattern UTC = Pattern.compile("(?i)(Etc/)?(UTC|GMT|Z|Zulu|Universal)?([-+ ]?0+(:00)?)?");

    /** A host, and its port unless that is the engine's default. */
    public record Address(String host, @Nullable Integer port) implements Serializable {
        @Override
        public String toString() {
            return port == null ? host : host + ":" + port;
        }
    }

    public Endpoint {
        parameters = Map.copyOf(parameters);
        otherHosts = List.copyOf(otherHosts);
    }

    public Endpoint(
            String role,
            String engine,
            String host,
            @Nullable Integer port,
            String database,
            String user,
            @Nullable Password password,
            Map<String, String> parameters) {
        this(role, engine, host, port, database, user, password, parameters, List.of());
    }

    public Endpoint withPassword(Password newPassword) {
        return new Endpoint(role, engine, host, port, database, user, newPassword, parameters, otherHosts);
    }

    public Endpoint withDatabase(String other) {
        return new Endpoint(role, engine, host, port, other, user, password, parameters);
    }

    public Endpoint withParameter(String name, String value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value);
        return new Endpoint(role, engine, host, port, database, user, password, more, otherHosts);
    }

    /** Returns empty unless the URL names another zone than UTC. */
    public Optional<String> localTimeZone() {
        return Optional.ofNullable(parameters.get(TIME_ZONE))
                .filter(UTC.asMatchPredicate().negate());
    }

    /** Returns the same database and login on each of its hosts, in the URL's order. */
    public List<Endpoint> onEachHost() {
        return addresses()
                .map(address -> new Endpoint(
                        role, engine, address.host(), address.port(), database, user, password, parameters))
                .toList();
    }

    /** Returns the hosts as a URL has them. */
    public String hosts() {
        return addresses().map(Address::toString).collect(Collectors.joining(","));
    }

    private Stream<Address> addresses() {
        return Stream.concat(Stream.of(new Address(host, port)), otherHosts.stream());
    }

    /** The text is safe to print: it has neither password nor parameters. */
    @Override
    public String toString() {
        if (host.isEmpty()) {
            return engine + (database.isEmpty() ? ":" : "://" + database);
        }
        return "%s://%s%s/%s".formatted(engine, user.isEmpty() ? "" : user + "@", hosts(), database);
    }
}
