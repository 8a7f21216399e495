package io.penstock.tests.servers;

import static java.util.stream.Collectors.joining;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Drives a server with initdb and pg_ctl, in the same way in every place. */
final class PostgresInstance extends AbstractServer implements PostgresServer {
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

    private PostgresInstance(String version, Place place) {
        super(place, "postgres", SUPERUSER);
        this.majorVersion = Integer.parseInt(version.split("\\.")[0]);
    }

    static PostgresInstance onThisMachine(String version) {
        return new PostgresInstance(version, new ThisMachine(install(version)));
    }

    static PostgresInstance inContainer(String version, Container.Docker docker) {
        return new PostgresInstance(version, new Container(docker, "postgres:" + version, "postgres"));
    }

    static Installation install(String version) {
        if (!Commands.AS_ORDINARY_USER.isEmpty()) {
            List<String> probe = new ArrayList<>(Commands.AS_ORDINARY_USER);
            probe.add("true");
            try {
                Commands.run(probe, Place.TIMEOUT);
            } catch (IllegalStateException | UncheckedIOException e) {
                throw new IllegalStateException(
                        "Cannot run Postgres as root without user namespaces: run the tests as another user.", e);
            }
        }
        return new Installation(Conda.install("postgresql", version), Map.of());
    }

    @Override
    synchronized void create(Map<String, String> overrides) {
        place.open(folder(), port());
        String passwordFile = home() + "/password";
        place.write(passwordFile, password());
        List<String> options = new ArrayList<>(List.of(
                "-D", data(), "-U", SUPERUSER, "--pwfile", passwordFile, "-E", "UTF8", "--locale=C", "--no-sync"));
        if (majorVersion >= 16) {
            // A job logs in a dozen times, and the usual 4,096 rounds are most of what each login costs.
            options.add("--set=scram_iterations=16");
        }
        place.run("initdb", options.toArray(String[]::new));

        writeCertificate();
        place.write(
                data() + "/pg_hba.conf", "host all all all scram-sha-256\nhost replication all all scram-sha-256\n");

        configure(overrides);
    }

    @Override
    public synchronized void becomeStandbyOf(PostgresServer primary, Map<String, String> settings) {
        stop();
        place.run("/bin/rm", "-rf", data());
        place.run(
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
        settings.put("listen_addresses", place.listenAddress());
        settings.put("port", String.valueOf(port()));
        String lines = settings.entrySet().stream()
                .map(setting -> "%s = '%s'\n"
                        .formatted(setting.getKey(), setting.getValue().replace("'", "''")))
                .collect(joining());
        String file = data() + "/postgresql.conf";
        place.write(file, place.read(file) + lines);
    }

    @Override
    String jdbcUrl(String database) {
        // These are the tests' own connections, and Java's TLS is slow without the full compiler.
        return "jdbc:postgresql://" + address(database) + "?sslmode=disable";
    }

    @Override
    public String createDatabase(String prefix) {
        return createDatabase(prefix, "\"", "postgres");
    }

    @Override
    public synchronized void stop() {
        if (running) {
            place.run("pg_ctl", "stop", "-D", data(), "--mode=immediate", "--wait", "--timeout=60");
            running = false;
        }
    }

    @Override
    public synchronized void start() {
        if (running) {
            return;
        }
        String log = home() + "/server.log";
        try {
            place.run("pg_ctl", "start", "-D", data(), "--log", log, "--wait", "--timeout=90");
        } catch (IllegalStateException e) {
            throw new IllegalStateException("Cannot start Postgres. Its log:\n" + place.read(log), e);
        }
        running = true;
    }

    @Override
    public synchronized void takeDiskSnapshot() {
        replaceWhileStopped(home() + "/snapshot", data());
    }

    @Override
    public synchronized void restoreDiskSnapshot() {
        replaceWhileStopped(data(), home() + "/snapshot");
    }

    @Override
    public Process client(String program, String... args) {
        Map<String, String> environment = Map.of(
                "PGHOST", host(), "PGPORT", String.valueOf(port()), "PGUSER", SUPERUSER, "PGPASSWORD", password());
        return Commands.start(place.command(environment, program, List.of(args)));
    }

    @Override
    public int majorVersion() {
        return majorVersion;
    }

    private void replaceWhileStopped(String copy, String original) {
        stop();
        place.run("/bin/rm", "-rf", copy);
        place.run("/bin/cp", "-Rp", original, copy);
        start();
    }
}
