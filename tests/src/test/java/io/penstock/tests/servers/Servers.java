package io.penstock.tests.servers;

import java.util.Map;

/** Hands out real database servers. Each is stopped and removed when the JVM exits, if not before. */
public final class Servers {
    private static PostgresServer sharedPostgres;

    private Servers() {}

    /** Returns this JVM's common server. Work in a database of your own, and do not stop or close it. */
    public static synchronized PostgresServer sharedPostgres() {
        if (sharedPostgres == null) {
            sharedPostgres = newPostgres(Map.of());
        }
        return sharedPostgres;
    }

    /** Starts a server for the caller alone; the settings override those of the shared one. */
    public static PostgresServer newPostgres(Map<String, String> settings) {
        int major = postgresMajorVersion();
        AbstractPostgres server = switch (Provider.choose()) {
            case NATIVE -> new NativePostgres(major);
            case DOCKER -> new DockerPostgres(major);
        };
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "close-postgres"));
        server.create(settings);
        server.start();
        return server;
    }

    private static int postgresMajorVersion() {
        String major = Environment.variable("PENSTOCK_TEST_POSTGRES").orElse("17");
        if (!major.matches("\\d\\d")) {
            throw new IllegalStateException(
                    "Invalid PENSTOCK_TEST_POSTGRES '%s': give a major version, such as 17.".formatted(major));
        }
        return Integer.parseInt(major);
    }
}
