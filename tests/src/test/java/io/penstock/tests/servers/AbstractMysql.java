package io.penstock.tests.servers;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;

/** Runs the server as a child process. A subclass says only where that runs, so both kinds behave alike. */
abstract class AbstractMysql extends AbstractServer implements MysqlServer {
    static final Duration TIMEOUT = Duration.ofMinutes(2);

    // A new data folder has accounts with no password. None of this may reach the log that tests read.
    private static final String ACCOUNTS = """
            SET sql_log_bin = 0;
            CREATE USER root@'%%' IDENTIFIED BY '%s';
            GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
            DROP USER IF EXISTS root@localhost, root@'127.0.0.1', root@'::1';
            """;

    final MysqlVersion version;

    private final List<String> options = new ArrayList<>();
    private boolean hasAccount;
    private Process process;

    AbstractMysql(MysqlVersion version) {
        super(version.product(), "root");
        this.version = version;
    }

    /** Makes the server's programs available, and fills {@link #data} by way of {@link #initialize}. */
    abstract void provision(boolean lowerCaseNames);

    /** Returns the command that runs one of the server's programs, with no option file read. */
    abstract ProcessBuilder command(String program, List<String> args);

    abstract void kill(Process server);

    final void initialize(String dataFolder, boolean lowerCaseNames) {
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
        Commands.run(command(isMariaDb() ? "mariadb-install-db" : "mysqld", args), TIMEOUT);
    }

    @Override
    final synchronized void create(Map<String, String> overrides) {
        Map<String, String> settings = version.settings();
        settings.put("server_id", String.valueOf(port()));
        settings.put("ssl_ca", data() + "/server.crt");
        settings.put("ssl_cert", data() + "/server.crt");
        settings.put("ssl_key", data() + "/server.key");
        overrides.forEach((name, value) -> settings.put(name.replace('-', '_'), value));
        settings.put("bind_address", listenAddress());
        settings.put("port", String.valueOf(port()));
        settings.put("datadir", data());
        settings.put("tmpdir", home());
        settings.put("socket", home() + "/socket");
        settings.put("pid_file", home() + "/pid");
        settings.forEach((name, value) ->
                options.add(name.startsWith("skip_") && value.isEmpty() ? "--" + name : "--" + name + "=" + value));

        provision("1".equals(settings.get("lower_case_table_names")));
        writeCertificate();
        write(home() + "/accounts.sql", ACCOUNTS.formatted(password()));
    }

    @Override
    final String jdbcUrl(String database) {
        return "jdbc:mysql://" + address(database)
                + "?allowMultiQueries=true&characterEncoding=UTF-8&allowPublicKeyRetrieval=true&sslMode=DISABLED";
    }

    @Override
    public final boolean isMariaDb() {
        return version == MysqlVersion.MARIADB;
    }

    @Override
    public final String version() {
        return version.key;
    }

    @Override
    public final String createDatabase(String prefix) {
        return createDatabase(prefix.toLowerCase(Locale.ROOT), "`", "");
    }

    @Override
    public final synchronized void restartWith(Map<String, String> settings) {
        settings.forEach((name, value) -> options.add("--" + name + "=" + value));
        restart();
    }

    @Override
    public final synchronized void stop() {
        if (process != null && process.isAlive()) {
            kill(process);
            process.onExit().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        }
    }

    @Override
    public final synchronized void start() {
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
                    .atMost(TIMEOUT)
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
