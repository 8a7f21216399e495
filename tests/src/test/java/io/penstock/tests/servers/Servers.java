package io.penstock.tests.servers;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Hands out real database servers. Each is stopped and removed when the JVM exits, if not before. */
public final class Servers {
    private static final Map<MysqlVersion, MysqlServer> SHARED_MYSQL = new EnumMap<>(MysqlVersion.class);
    private static PostgresServer sharedPostgres;
    private static VitessCluster sharedVitess;
    private static S3Server sharedS3;

    private Servers() {}

    /** Returns this JVM's common server. Work in a database of your own, and do not stop or close it. */
    public static synchronized PostgresServer sharedPostgres() {
        if (sharedPostgres == null) {
            // Autovacuum would visit the databases of hundreds of finished tests each minute.
            sharedPostgres = newPostgres(Map.of("autovacuum", "off"));
        }
        return sharedPostgres;
    }

    /** Starts a server for the caller alone; the settings override the usual ones. */
    public static PostgresServer newPostgres(Map<String, String> settings) {
        return newPostgres(String.valueOf(postgresMajorVersion()), settings);
    }

    /** For what only one version does, such as 18 or 16.1. */
    public static PostgresServer newPostgres(String version, Map<String, String> settings) {
        PostgresInstance server = switch (Provider.choose()) {
            case NATIVE -> PostgresInstance.onThisMachine(version);
            case DOCKER -> PostgresInstance.inContainer(version, Container.Docker.REAL);
        };
        return launch(server, settings);
    }

    /** Returns this JVM's common server of the version in PENSTOCK_TEST_MYSQL, which may be MariaDB. */
    public static MysqlServer sharedMysql() {
        return shared(MysqlVersion.chosen());
    }

    /** For what MariaDB cannot do: the chosen version, unless that is MariaDB. */
    public static MysqlServer sharedMysqlProper() {
        return shared(properMysql());
    }

    public static MysqlServer newMysqlProper(Map<String, String> settings) {
        return newMysql(properMysql(), settings);
    }

    private static MysqlVersion properMysql() {
        return MysqlVersion.chosen().isMariaDb() ? MysqlVersion.MYSQL_8_4 : MysqlVersion.chosen();
    }

    /** Returns MariaDB 11.8 if PENSTOCK_TEST_MYSQL is mariadb-11, and else 10.11. */
    public static MysqlServer sharedMariaDb() {
        return shared(MysqlVersion.chosenMariaDb());
    }

    /** The settings are mysqld's options without their dashes. One such as skip_log_bin takes "" as its value. */
    public static MysqlServer newMysql(Map<String, String> settings) {
        return newMysql(MysqlVersion.chosen(), settings);
    }

    /** Of that version, whichever was chosen: 8.0, 8.4, 9, mariadb or mariadb-11. */
    public static MysqlServer newMysqlOf(String version) {
        return newMysql(MysqlVersion.of(version), Map.of());
    }

    public static MysqlServer newMariaDb(Map<String, String> settings) {
        return newMysql(MysqlVersion.chosenMariaDb(), settings);
    }

    /** Returns this JVM's common cluster. Drop the tables that you create, and do not reshard or close it. */
    public static synchronized VitessCluster sharedVitess() {
        if (sharedVitess == null) {
            sharedVitess = newVitess();
        }
        return sharedVitess;
    }

    /** An idle cluster still costs processor time. A later call of {@link #sharedVitess} starts another. */
    public static synchronized void closeSharedVitess() {
        if (sharedVitess != null) {
            sharedVitess.close();
            sharedVitess = null;
        }
    }

    /** Starts a cluster with the shards -80 and 80- for the caller alone. */
    public static VitessCluster newVitess() {
        return newVitess(Map.of());
    }

    /** The settings are those of every mysqld, as in {@link #newMysql(Map)}. */
    public static VitessCluster newVitess(Map<String, String> settings) {
        return VitessCluster.start(List.of("-80", "80-"), settings);
    }

    /** Starts a cluster with the single shard 0. */
    public static VitessCluster newUnshardedVitess() {
        return VitessCluster.start(List.of("0"), Map.of());
    }

    /** Returns this JVM's common S3 server, and sets the aws.* system properties that log in to it. */
    public static synchronized S3Server sharedS3() {
        if (sharedS3 == null) {
            sharedS3 = S3Server.start();
        }
        return sharedS3;
    }

    private static synchronized MysqlServer shared(MysqlVersion version) {
        return SHARED_MYSQL.computeIfAbsent(version, absent -> newMysql(version, Map.of()));
    }

    private static MysqlServer newMysql(MysqlVersion version, Map<String, String> settings) {
        MysqlInstance server = switch (Provider.choose()) {
            case NATIVE -> MysqlInstance.onThisMachine(version);
            case DOCKER -> MysqlInstance.inContainer(version, Container.Docker.REAL);
        };
        return launch(server, settings);
    }

    static <S extends AbstractServer> S launch(S server, Map<String, String> settings) {
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "close-server"));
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
