package io.penstock.tests.servers;

import com.sun.security.auth.module.UnixSystem;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;

/** Runs MySQL or MariaDB as a child process, in the same way in every place. */
final class MysqlInstance extends AbstractServer implements MysqlServer {
    // A new data folder has accounts with no password. None of this may reach the log that tests read.
    private static final String ACCOUNTS = """
            SET sql_log_bin = 0;
            CREATE USER root@'%%' IDENTIFIED BY '%s';
            GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
            DROP USER IF EXISTS root@localhost, root@'127.0.0.1', root@'::1';
            """;

    private final MysqlVersion version;
    private final List<String> options = new ArrayList<>();
    private boolean hasAccount;
    private Process process;

    private MysqlInstance(MysqlVersion version, Place place) {
        super(place, version.product(), "root");
        this.version = version;
    }

    static MysqlInstance onThisMachine(MysqlVersion version) {
        return new MysqlInstance(version, new ThisMachine(version.install()));
    }

    static MysqlInstance inContainer(MysqlVersion version, Container.Docker docker) {
        return new MysqlInstance(version, new Container(docker, version.product() + ":" + version.release, "mysql"));
    }

    /** Returns the command that runs one of the server's programs, with no option file read. */
    private ProcessBuilder command(String program, List<String> args) {
        List<String> all = new ArrayList<>(List.of("--no-defaults"));
        if (place instanceof ThisMachine machine) {
            all.add("--basedir=" + machine.prefix());
            if (program.equals(version.serverProgram()) && new UnixSystem().getUid() == 0) {
                all.add("--user=root");
            }
        }
        all.addAll(args);
        return place.command(Map.of(), program, all);
    }

    /** Initialising takes seconds, so a server that can reach the cache starts from a copy. */
    private void copyTemplate(boolean lowerCaseNames) {
        String name = version.product() + "-data-" + installedRelease() + (lowerCaseNames ? "-lower-case" : "");
        Path template = Cache.folder(name, folder -> {
            Path data = Files.createDirectories(folder).resolve("data");
            initialize(data.toString(), lowerCaseNames);
            // It holds the server's UUID.
            Files.deleteIfExists(data.resolve("auto.cnf"));
        });
        Commands.run(List.of("cp", "-Rp", template.resolve("data").toString(), data()), Place.TIMEOUT);
    }

    /** The machine's own MariaDB may be any release, and may be upgraded. */
    private String installedRelease() {
        return isMariaDb()
                ? Commands.run(command("mariadbd", List.of("--version")), Place.TIMEOUT)
                        .replaceFirst("(?s).* Ver ([\\d.]+).*", "$1")
                : version.release;
    }

    private String pidFile() {
        return home() + "/pid";
    }

    private void initialize(String dataFolder, boolean lowerCaseNames) {
        List<String> args = new ArrayList<>(List.of("--datadir=" + dataFolder, "--tmpdir=" + home()));
        if (lowerCaseNames) {
            args.add("--lower_case_table_names=1");
        }
        if (isMariaDb()) {
            args.addAll(List.of("--auth-root-authentication-method=normal", "--skip-test-db"));
            // The first leaves out the account that is named after this machine.
            args.addAll(List.of("--cross-bootstrap", "--innodb_log_file_size=32M"));
        } else {
            args.addAll(List.of("--initialize-insecure", "--auto_generate_certs=OFF"));
            args.addAll(List.of("--innodb_doublewrite=OFF", "--innodb_redo_log_capacity=16M"));
        }
        Commands.run(command(isMariaDb() ? "mariadb-install-db" : "mysqld", args), Place.TIMEOUT);
    }

    @Override
    synchronized void create(Map<String, String> overrides) {
        place.open(folder(), port());
        Map<String, String> settings = version.settings();
        settings.put("server_id", String.valueOf(port()));
        settings.put("ssl_ca", data() + "/server.crt");
        settings.put("ssl_cert", data() + "/server.crt");
        settings.put("ssl_key", data() + "/server.key");
        overrides.forEach((name, value) -> settings.put(name.replace('-', '_'), value));
        settings.put("bind_address", place.listenAddress());
        settings.put("port", String.valueOf(port()));
        settings.put("datadir", data());
        settings.put("tmpdir", home());
        settings.put("socket", home() + "/socket");
        settings.put("pid_file", pidFile());
        settings.forEach((name, value) ->
                options.add(name.startsWith("skip_") && value.isEmpty() ? "--" + name : "--" + name + "=" + value));

        boolean lowerCaseNames = "1".equals(settings.get("lower_case_table_names"));
        if (place instanceof ThisMachine) {
            copyTemplate(lowerCaseNames);
        } else {
            initialize(data(), lowerCaseNames);
        }
        writeCertificate();
        place.write(home() + "/accounts.sql", ACCOUNTS.formatted(password()));
    }

    @Override
    String jdbcUrl(String database) {
        return "jdbc:mysql://" + address(database)
                + "?allowMultiQueries=true&characterEncoding=UTF-8&allowPublicKeyRetrieval=true&sslMode=DISABLED";
    }

    @Override
    public boolean isMariaDb() {
        return version.isMariaDb();
    }

    @Override
    public String version() {
        return isMariaDb() ? MysqlVersion.MARIADB.key : version.key;
    }

    @Override
    public String createDatabase(String prefix) {
        return createDatabase(prefix.toLowerCase(Locale.ROOT), "`", "");
    }

    @Override
    public synchronized void restartWith(Map<String, String> settings) {
        settings.forEach((name, value) -> options.add("--" + name + "=" + value));
        restart();
    }

    @Override
    public synchronized void stop() {
        if (process != null && process.isAlive()) {
            place.kill(process, pidFile());
            process.onExit()
                    .orTimeout(Place.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
    }

    @Override
    public synchronized void start() {
        if (process != null && process.isAlive()) {
            return;
        }
        List<String> args = new ArrayList<>(options);
        if (!hasAccount) {
            args.add("--init_file=" + home() + "/accounts.sql");
        }
        Path log = folder().resolve("server.log");
        process =
                Commands.start(command(version.serverProgram(), args).redirectOutput(Redirect.appendTo(log.toFile())));
        try {
            Awaitility.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(Place.TIMEOUT)
                    .failFast("The server has exited", () -> !process.isAlive())
                    .ignoreException(IllegalStateException.class)
                    .untilAsserted(() -> connect("").close());
        } catch (RuntimeException e) {
            stop();
            throw new IllegalStateException(
                    "Cannot start %s. Its log:%n%s".formatted(version.serverProgram(), Folders.read(log)), e);
        }
        hasAccount = true;
    }
}
