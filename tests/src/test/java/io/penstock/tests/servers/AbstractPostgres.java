package io.penstock.tests.servers;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** Drives a server with initdb and pg_ctl. A subclass says only where those run, so both kinds behave alike. */
abstract class AbstractPostgres implements PostgresServer {
    private static final String SUPERUSER = "postgres";
    private static final Map<String, String> DEFAULT_SETTINGS = Map.of(
            "wal_level", "logical",
            "max_replication_slots", "200",
            "max_wal_senders", "100",
            "max_connections", "300",
            "max_prepared_transactions", "20",
            "fsync", "off",
            "ssl", "on",
            "unix_socket_directories", "",
            // An odd offset exposes code that leans on the server's default.
            "timezone", "Asia/Kathmandu");

    private final Path folder = Folders.createTemporary("penstock-postgres-");
    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databaseCount = new AtomicInteger();
    private final int port = Ports.pick();
    private final int majorVersion;
    private boolean running;
    private boolean closed;

    AbstractPostgres(int majorVersion) {
        this.majorVersion = majorVersion;
    }

    /** Makes the server's programs available. */
    abstract void provision();

    /** Returns a folder for the server's files, as its programs see it. */
    abstract String home();

    abstract String listenAddress();

    /** Writes a file that only the server's user can read. */
    abstract void write(String path, String text);

    /** Runs one of the server's programs as the server's user, and throws if it fails. */
    abstract void run(String program, String... args);

    abstract String read(String path);

    abstract ProcessBuilder clientCommand(Map<String, String> environment, String program, List<String> args);

    /** Undoes {@link #provision}. */
    abstract void release();

    final Path folder() {
        return folder;
    }

    final synchronized void create(Map<String, String> overrides) {
        provision();
        String passwordFile = home() + "/password";
        write(passwordFile, password);
        run("initdb", "-D", data(), "-U", SUPERUSER, "--pwfile", passwordFile, "-E", "UTF8", "--locale=C", "--no-sync");

        ServerCertificate certificate = ServerCertificate.generate(folder);
        Folders.write(caCertificate(), certificate.certificatePem());
        write(data() + "/server.crt", certificate.certificatePem());
        write(data() + "/server.key", certificate.keyPem());
        write(data() + "/pg_hba.conf", "host all all all scram-sha-256\nhost replication all all scram-sha-256\n");

        Map<String, String> settings = new TreeMap<>(DEFAULT_SETTINGS);
        settings.putAll(overrides);
        settings.put("listen_addresses", listenAddress());
        settings.put("port", String.valueOf(port));
        String lines = settings.entrySet().stream()
                .map(setting -> "%s = '%s'\n"
                        .formatted(setting.getKey(), setting.getValue().replace("'", "''")))
                .collect(joining());
        String file = data() + "/postgresql.conf";
        write(file, read(file) + lines);
    }

    @Override
    public final String host() {
        return Ports.LOOPBACK;
    }

    @Override
    public final int port() {
        return port;
    }

    @Override
    public final String url(String database) {
        return url(database, SUPERUSER, password);
    }

    @Override
    public final String url(String database, String user, String password) {
        return "postgres://" + encode(user) + ":" + encode(password) + "@" + address(database);
    }

    @Override
    public final Connection connect(String database) {
        try {
            return DriverManager.getConnection("jdbc:postgresql://" + address(database), SUPERUSER, password);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + address(database), e);
        }
    }

    @Override
    public final String createDatabase(String prefix) {
        String name = prefix + "_" + databaseCount.incrementAndGet();
        try (Connection connection = connect("postgres");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE \"" + name.replace("\"", "\"\"") + "\"");
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot create database " + name, e);
        }
        return name;
    }

    @Override
    public final Path caCertificate() {
        return folder.resolve("ca.crt");
    }

    @Override
    public final synchronized void restart() {
        stop();
        start();
    }

    @Override
    public final synchronized void stop() {
        if (running) {
            run("pg_ctl", "stop", "-D", data(), "--mode=immediate", "--wait", "--timeout=60");
            running = false;
        }
    }

    @Override
    public final synchronized void start() {
        if (running) {
            return;
        }
        String log = home() + "/server.log";
        try {
            run("pg_ctl", "start", "-D", data(), "--log", log, "--wait", "--timeout=90");
        } catch (IllegalStateException e) {
            throw new IllegalStateException("Cannot start Postgres. Its log:\n" + read(log), e);
        }
        running = true;
    }

    @Override
    public final synchronized void takeDiskSnapshot() {
        replaceWhileStopped(home() + "/snapshot", data());
    }

    @Override
    public final synchronized void restoreDiskSnapshot() {
        replaceWhileStopped(data(), home() + "/snapshot");
    }

    @Override
    public final Process client(String program, String... args) {
        Map<String, String> environment =
                Map.of("PGHOST", host(), "PGPORT", String.valueOf(port), "PGUSER", SUPERUSER, "PGPASSWORD", password);
        try {
            return clientCommand(environment, program, List.of(args))
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + program, e);
        }
    }

    @Override
    public final int majorVersion() {
        return majorVersion;
    }

    @Override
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

    private void replaceWhileStopped(String copy, String original) {
        stop();
        run("/bin/rm", "-rf", copy);
        run("/bin/cp", "-Rp", original, copy);
        start();
    }

    private String data() {
        return home() + "/data";
    }

    private String address(String database) {
        return host() + ":" + port + "/" + encode(database);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
