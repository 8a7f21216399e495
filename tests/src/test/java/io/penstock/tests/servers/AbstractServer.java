package io.penstock.tests.servers;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** What servers of every engine have: a place, a folder, a port, a superuser and a certificate. */
abstract class AbstractServer {
    final Place place;

    private final Path folder;
    private final String scheme;
    private final String superuser;
    private volatile String password = UUID.randomUUID().toString();
    private final AtomicInteger databaseCount = new AtomicInteger();
    private final int port = Ports.pick();
    private boolean closed;

    AbstractServer(Place place, String scheme, String superuser) {
        this.place = place;
        this.folder = Folders.createTemporary("penstock-" + scheme + "-");
        this.scheme = scheme;
        this.superuser = superuser;
    }

    /** Opens the place and writes the server's files. */
    abstract void create(Map<String, String> overrides);

    public abstract void start();

    public abstract void stop();

    abstract String jdbcUrl(String database);

    public final String host() {
        return Ports.LOOPBACK;
    }

    public final int port() {
        return port;
    }

    public final String url(String database) {
        return url(database, superuser, password);
    }

    public final String url(String database, String user, String password) {
        return scheme + "://" + encode(user) + ":" + encode(password) + "@" + address(database);
    }

    public final Connection connect(String database) {
        try {
            return DriverManager.getConnection(jdbcUrl(database), superuser, password);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + address(database), e);
        }
    }

    public final Path caCertificate() {
        return folder.resolve("ca.crt");
    }

    public final synchronized void restart() {
        stop();
        start();
    }

    public final synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            stop();
        } finally {
            try {
                place.release();
            } finally {
                Folders.delete(folder);
            }
        }
    }

    final Path folder() {
        return folder;
    }

    final String home() {
        return place.home();
    }

    final String data() {
        return home() + "/data";
    }

    final String password() {
        return password;
    }

    /** For a server whose accounts come with its files. */
    final void usePassword(String known) {
        password = known;
    }

    /** For a server that has been given the other's accounts. */
    final void sharePasswordOf(AbstractServer other) {
        password = other.password;
    }

    final String address(String database) {
        return host() + ":" + port + "/" + encode(database);
    }

    /** Writes {@code server.crt} and {@code server.key} into the data folder. */
    final void writeCertificate() {
        ServerCertificate certificate = ServerCertificate.generate(folder);
        Folders.write(caCertificate(), certificate.certificatePem());
        place.write(data() + "/server.crt", certificate.certificatePem());
        place.write(data() + "/server.key", certificate.keyPem());
    }

    final String createDatabase(String prefix, String quote, String adminDatabase) {
        String name = prefix + "_" + databaseCount.incrementAndGet();
        try (Connection connection = connect(adminDatabase);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + quote + name.replace(quote, quote + quote) + quote);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot create database " + name, e);
        }
        return name;
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
