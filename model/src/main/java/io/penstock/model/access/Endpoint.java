package io.penstock.model.access;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A database and how to log in to it.
 *
 * @param role "source" or "target", for messages
 * @param engine the URL's scheme, in its usual spelling
 * @param port null for the engine's default
 */
public record Endpoint(
        String role,
        String engine,
        String host,
        @Nullable Integer port,
        String database,
        String user,
        @Nullable Password password,
        Map<String, String> parameters)
        implements Serializable {
    public Endpoint {
        parameters = Map.copyOf(parameters);
    }

    public Endpoint withPassword(Password newPassword) {
        return new Endpoint(role, engine, host, port, database, user, newPassword, parameters);
    }

    public Endpoint withParameter(String name, String value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value);
        return new Endpoint(role, engine, host, port, database, user, password, more);
    }

    /** Safe to print: it has neither password nor parameters. */
    @Override
    public String toString() {
        return "%s://%s@%s%s/%s".formatted(engine, user, host, port == null ? "" : ":" + port, database);
    }
}
