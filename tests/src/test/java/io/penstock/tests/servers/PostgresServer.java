package io.penstock.tests.servers;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;

/** A real Postgres on loopback. It accepts TLS and plain connections, and authenticates all of them with SCRAM. */
public interface PostgresServer extends AutoCloseable {
    String host();

    int port();

    /** Returns the superuser's {@code postgres://} URL, password included. */
    String url(String database);

    /** Returns a {@code postgres://} URL whose parts are percent-encoded. */
    String url(String database, String user, String password);

    /** Connects as the superuser. */
    Connection connect(String database);

    /** Creates an empty database, and returns its name: the prefix and a suffix that makes it unique. */
    String createDatabase(String prefix);

    /** Returns the PEM file to trust. The server's certificate is valid for localhost and 127.0.0.1. */
    Path caCertificate();

    /** Stops the server and starts it again. */
    void restart();

    /** Stops the server in immediate mode, which to clients is a crash. Does nothing if it is stopped. */
    void stop();

    /** Starts the server on the same port, and waits until it answers. Does nothing if it is running. */
    void start();

    /** Crashes the server, copies its files, and starts it again. */
    void takeDiskSnapshot();

    /** Crashes the server, and starts it again from the files of the snapshot. */
    void restoreDiskSnapshot();

    /** Replaces all that it has with a copy of the primary, and follows that through a slot called standby. */
    void becomeStandbyOf(PostgresServer primary, Map<String, String> settings);

    /** Starts a client such as pgbench or psql as this server's superuser, with stderr merged into stdout. */
    Process client(String program, String... args);

    int majorVersion();

    /** Stops the server and removes its data. */
    @Override
    void close();
}
