package io.penstock.tests.servers;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** The servers of the MySQL family that the tests know, and the settings in which they differ from stock. */
enum MysqlVersion {
    MYSQL_8_0("8.0", "8.0.33"),
    MYSQL_8_4("8.4", "8.4.2"),
    MYSQL_9("9", "9.6.0"),
    MARIADB("mariadb", "10.11"),
    MARIADB_11("mariadb-11", "11.8");

    private static final Map<String, String> COMMON_SETTINGS = Map.of(
            "character_set_server", "utf8mb4",
            // An odd offset exposes code that leans on the server's default.
            "default_time_zone", "+05:45",
            // Every commit still reaches the operating system, and so survives a kill.
            "innodb_flush_log_at_trx_commit", "2",
            "innodb_flush_method", "nosync",
            "innodb_doublewrite", "OFF",
            "sync_binlog", "0");

    private static final Map<String, String> MYSQL_SETTINGS = Map.of(
            "collation_server", "utf8mb4_0900_ai_ci",
            "gtid_mode", "ON",
            "enforce_gtid_consistency", "ON",
            "mysqlx", "OFF",
            "innodb_redo_log_capacity", "64M",
            // These take most of the performance schema's memory.
            "performance_schema_digests_size", "100",
            "performance_schema_error_size", "0",
            "performance_schema_events_statements_history_long_size", "100");

    private static final Map<String, String> MARIADB_SETTINGS = Map.of(
            "log_bin", "binlog",
            "binlog_format", "ROW",
            "innodb_log_file_size", "32M");

    final String key;
    final String release;

    MysqlVersion(String key, String release) {
        this.key = key;
        this.release = release;
    }

    static MysqlVersion chosen() {
        return of(Environment.variable("PENSTOCK_TEST_MYSQL").orElse(MYSQL_8_4.key));
    }

    static MysqlVersion of(String key) {
        return Arrays.stream(values())
                .filter(version -> version.key.equals(key))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Invalid PENSTOCK_TEST_MYSQL '%s': use 8.0, 8.4, 9, mariadb or mariadb-11.".formatted(key)));
    }

    /** Returns the chosen version if that is a MariaDB, and else the oldest MariaDB. */
    static MysqlVersion chosenMariaDb() {
        return chosen().isMariaDb() ? chosen() : MARIADB;
    }

    boolean isMariaDb() {
        return this == MARIADB || this == MARIADB_11;
    }

    Installation install() {
        return switch (this) {
            case MARIADB -> Debian.provide("mariadbd", "mariadb-server-core", "mariadb-client-core");
            case MARIADB_11 -> Debian.provideFrom("trixie", "mariadb-server-core", "mariadb-client-core");
            default -> new Installation(Conda.install("mysql-server", release), Map.of());
        };
    }

    /** Names the URL scheme and the Docker image. */
    String product() {
        return isMariaDb() ? "mariadb" : "mysql";
    }

    String serverProgram() {
        return product() + "d";
    }

    Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>(COMMON_SETTINGS);
        settings.putAll(isMariaDb() ? MARIADB_SETTINGS : MYSQL_SETTINGS);
        // MariaDB 11.8 keeps its own default, a uca1400 collation, since its users' tables have that.
        if (this == MARIADB) {
            settings.put("collation_server", "utf8mb4_general_ci");
        }
        return settings;
    }
}
