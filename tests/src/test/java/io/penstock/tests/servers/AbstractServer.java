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

/** What servers of every engine have: a folder, a port, a superuser and a certificate. */
abstract class AbstractServer {
    private final Path folder;
    private final String scheme;
    private final String superuser;
    private volatile String password = UUID.randomUUID().toString();
    private final AtomicInteger databaseCount = new AtomicInteger();
    private final int port = Ports.pick();
    private boolean closed;

    AbstractServer(String scheme, String superuser) {
        this.folder = Folders.createTemporary("penstock-" + scheme + "-");
        this.scheme = scheme;
        this.superuser = superuser;
    }

    /** Installs the server and writes its files. */
    abstract void create(Map<String, String> overrides);

    public abstract void start();

    public abstract void stop();

    abstract String jdbcUrl(String database);

    /** Returns a folder for the server's files, as its programs see it. */
    String home() {
        return folder.toString();
    }

    String listenAddress() {
        return host();
    }

    /** Writes a file that only the server's user can read. */
    void write(String path, String text) {
        Folders.writePrivate(Path.of(path), text);
    }

    /** Frees whatever the server holds besides its folder. */
    void release() {}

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
            release();
            Folders.delete(folder);
        }
    }

    final Path folder() {
        return folder;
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
        write(data() + "/server.crt", certificate.certificatePem());
        write(data() + "/server.key", certificate.keyPem());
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
