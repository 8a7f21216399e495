package io.penstock.tests.servers;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;

/** A real MySQL or MariaDB on loopback, with a binary log of rows. It accepts TLS and plain connections. */
public interface MysqlServer extends AutoCloseable {
    String host();

    int port();

    boolean isMariaDb();

    /** Returns 8.0, 8.4 or 9 for MySQL, and mariadb for every release of MariaDB. */
    String version();

    /** Returns the {@code mysql://} or {@code mariadb://} URL of an all-powerful account, password included. */
    String url(String database);

    /** Returns a URL whose parts are percent-encoded. */
    String url(String database, String user, String password);

    /** Connects as the all-powerful account, which may send several statements at once. "" is no database. */
    Connection connect(String database);

    /** Creates an empty database, and returns its name: the prefix in lower case and a suffix that makes it unique. */
    String createDatabase(String prefix);

    /** Returns the PEM file to trust. The server's certificate is valid for localhost and 127.0.0.1. */
    Path caCertificate();

    /** Stops the server and starts it again. */
    void restart();

    /** The same, with these settings from then on. */
    void restartWith(Map<String, String> settings);

    /** Crashes the server with SIGKILL. Does nothing if it is stopped. */
    void stop();

    /** Starts the server on the same port, and waits until it answers. Does nothing if it is running. */
    void start();

    /** Stops the server and removes its data. */
    @Override
    void close();
}
