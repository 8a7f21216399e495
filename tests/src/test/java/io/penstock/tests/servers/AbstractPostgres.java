package io.penstock.tests.servers;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Drives a server with initdb and pg_ctl. A subclass says only where those run, so both kinds behave alike. */
abstract class AbstractPostgres extends AbstractServer implements PostgresServer {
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

    private final int majorVersion;
    private boolean running;

    AbstractPostgres(String version) {
        super("postgres", SUPERUSER);
        this.majorVersion = Integer.parseInt(version.split("\\.")[0]);
    }

    /** Makes the server's programs available. */
    abstract void provision();

    /** Runs one of the server's programs as the server's user, and throws if it fails. */
    abstract void run(String program, String... args);

    abstract String read(String path);

    abstract ProcessBuilder clientCommand(Map<String, String> environment, String program, List<String> args);

    @Override
    final synchronized void create(Map<String, String> overrides) {
        provision();
        String passwordFile = home() + "/password";
        write(passwordFile, password());
        List<String> options = new ArrayList<>(List.of(
                "-D", data(), "-U", SUPERUSER, "--pwfile", passwordFile, "-E", "UTF8", "--locale=C", "--no-sync"));
        if (majorVersion >= 16) {
            // A job logs in a dozen times, and the usual 4,096 rounds are most of what each login costs.
            options.add("--set=scram_iterations=16");
        }
        run("initdb", options.toArray(String[]::new));

        writeCertificate();
        write(data() + "/pg_hba.conf", "host all all all scram-sha-256\nhost replication all all scram-sha-256\n");

        configure(overrides);
    }

    @Override
    public final synchronized void becomeStandbyOf(PostgresServer primary, Map<String, String> settings) {
        stop();
        run("/bin/rm", "-rf", data());
        run(
                "pg_basebackup",
                "-D",
                data(),
                "-d",
                primary.url("postgres"),
                "-R",
                "-C",
                "-S",
                "standby",
                "--checkpoint=fast",
                "--no-sync");
        sharePasswordOf((AbstractServer) primary);
        configure(settings);
        start();
    }

    private void configure(Map<String, String> overrides) {
        Map<String, String> settings = new TreeMap<>(DEFAULT_SETTINGS);
        settings.putAll(overrides);
        settings.put("listen_addresses", listenAddress());
        settings.put("port", String.valueOf(port()));
        String lines = settings.entrySet().stream()
                .map(setting -> "%s = '%s'\n"
                        .formatted(setting.getKey(), setting.getValue().replace("'", "''")))
                .collect(joining());
        String file = data() + "/postgresql.conf";
        write(file, read(file) + lines);
    }

    @Override
    final String jdbcUrl(String database) {
        // These are the tests' own connections, and Java's TLS is slow without the full compiler.
        return "jdbc:postgresql://" + address(database) + "?sslmode=disable";
    }

    @Override
    public final String createDatabase(String prefix) {
        return createDatabase(prefix, "\"", "postgres");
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
        Map<String, String> environment = Map.of(
                "PGHOST", host(), "PGPORT", String.valueOf(port()), "PGUSER", SUPERUSER, "PGPASSWORD", password());
        return Commands.start(clientCommand(environment, program, List.of(args)));
    }

    @Override
    public final int majorVersion() {
        return majorVersion;
    }

    private void replaceWhileStopped(String copy, String original) {
        stop();
        run("/bin/rm", "-rf", copy);
        run("/bin/cp", "-Rp", original, copy);
        start();
    }
}
