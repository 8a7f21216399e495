package io.penstock.tests.mysql;

import io.penstock.tests.conformance.Case;
import io.penstock.tests.servers.MysqlServer;
import java.util.ArrayList;
import java.util.List;

/** Kinds of key, column, statement and existing target table. */
final class MysqlTableCases {
    private static final String SMALL =
            "CREATE TABLE $t (id integer PRIMARY KEY, r varchar(8)); INSERT INTO $t VALUES (1, 'EU'), (2, 'US')";

    private MysqlTableCases() {}

    static List<Case> all(MysqlServer server) {
        List<Case> cases = new ArrayList<>(keys());
        cases.addAll(columns());
        cases.addAll(statements());
        cases.addAll(targets());
        if (server.isMariaDb()) {
            cases.add(small("TRUNCATE behind SET STATEMENT")
                    .then("SET STATEMENT lock_wait_timeout = 50 FOR TRUNCATE $t"));
            cases.add(
                    new Case("a unique index on long values", "CREATE TABLE $t (id integer PRIMARY KEY, u text UNIQUE)")
                            .then("INSERT INTO $t VALUES (1, 'a')"));
            cases.add(key("uuid", "'123e4567-e89b-12d3-a456-426655440000'", "'00000000-0000-0000-0000-000000000000'"));
            cases.add(key("inet6", "'1:0:2:3:4:5:6:7'", "'::1'"));
        } else {
            cases.add(new Case(
                            "functional and multi-valued indexes",
                            "CREATE TABLE $t (id integer PRIMARY KEY, j json, INDEX ((id + 1)), INDEX ((CAST(j AS UNSIGNED ARRAY))))",
                            "INSERT INTO $t VALUES (1, '[1]')")
                    .then("INSERT INTO $t VALUES (2, '[2, 3]'); UPDATE $t SET j = '[4]' WHERE id = 1"));
            for (String image : List.of("FULL", "MINIMAL")) {
                cases.add(new Case(
                                "partial JSON updates under " + image,
                                "CREATE TABLE $t (id integer PRIMARY KEY, other json, j json)",
                                "INSERT INTO $t VALUES (1, '1', json_object('r', 'EU', 'n', 1, 'pad', repeat('x', 500))), (2, '2', json_object('r', 'US', 'pad', repeat('x', 500)))")
                        .where("j->>'$.r' = 'EU'")
                        .then(partially(image, "UPDATE $t SET j = json_set(j, '$.n', 2) WHERE id = 1"))
                        .then(partially(image, "UPDATE $t SET j = json_replace(j, '$.r', if(id = 1, 'US', 'EU'))"))
                        .then(partially(image, "UPDATE $t SET j = json_remove(j, '$.pad'), other = '[3]'")));
            }
            cases.add(new Case(
                            "a partial JSON update without a filter",
                            "CREATE TABLE $t (id integer PRIMARY KEY, j json)",
                            "INSERT INTO $t VALUES (1, json_object('n', 1, 'pad', repeat('x', 500)))")
                    .then(partially("FULL", "UPDATE $t SET j = json_set(j, '$.n', 2)")));
        }
        return cases;
    }

    private static List<Case> keys() {
        return List.of(
                key("bigint unsigned", "18446744073709551615", "9007199254740993"),
                key("binary(8)", "X'AB00'", "X'FF'"),
                key("varchar(8) COLLATE utf8mb4_bin", "'Ab'", "'ab'"),
                key("varchar(8) CHARACTER SET latin1", "'é€'", "'x''\\\\'"),
                key("float", "0.1", "8388609"),
                key("decimal(30, 20)", "0.10000000000000000001", "0.1"),
                key("timestamp(3)", "'2025-01-01 00:00:00.5'", "'2025-01-01'"),
                key("date", "'0000-00-00'", "'2025-01-01'"),
                key("enum('z', 'a', 'b')", "'z'", "'a'"),
                key("bit(9)", "256", "1"),
                key("year", "0", "2000"),
                new Case(
                                "a key that changes only in case",
                                "CREATE TABLE $t (id varchar(8) PRIMARY KEY, n integer)",
                                "INSERT INTO $t VALUES ('a', 1)")
                        .then("UPDATE $t SET id = 'A'")
                        .then("UPDATE $t SET id = 'á'; UPDATE $t SET n = 2"),
                new Case(
                                "a key on a prefix",
                                "CREATE TABLE $t (a integer, id text, PRIMARY KEY (id(10), a))",
                                "INSERT INTO $t VALUES (1, repeat('x', 5000))")
                        .then("INSERT INTO $t VALUES (1, 'y')")
                        .then("DELETE FROM $t WHERE id LIKE 'x%'"),
                new Case(
                                "two unique keys and no primary one, under MINIMAL",
                                "CREATE TABLE $t (a integer NOT NULL, z integer NOT NULL, n integer, UNIQUE z (z), UNIQUE a (a))",
                                "INSERT INTO $t VALUES (1, 2, 3)")
                        .then("SET binlog_row_image = MINIMAL; UPDATE $t SET n = 4"),
                new Case(
                                "a key of two columns over several chunks, under an OR",
                                "CREATE TABLE $t (a varchar(4), b integer, PRIMARY KEY (a, b))",
                                "INSERT INTO $t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 110000) SELECT elt(1 + n % 3, 'a', 'B', 'é'), n FROM s")
                        .where("b % 50 = 0 OR b % 50 = 49")
                        .then("DELETE FROM $t WHERE b < 100"));
    }

    private static List<Case> columns() {
        String generated =
                "CREATE TABLE $t (id integer PRIMARY KEY, n integer, v integer AS (n * 2) VIRTUAL, s integer AS (n + 1) STORED)";
        List<Case> cases = new ArrayList<>();
        for (String image : List.of("FULL", "MINIMAL")) {
            String set = "SET binlog_row_image = " + image + "; ";
            cases.add(new Case(
                            "generated columns under " + image,
                            generated,
                            "INSERT INTO $t (id, n) VALUES (1, 1), (2, 5)")
                    .where("v > 4 AND s < 100")
                    .then(set + "UPDATE $t SET n = 6 - n; INSERT INTO $t (id, n) VALUES (3, 7)")
                    .then(set + "UPDATE $t SET id = id + 10; DELETE FROM $t WHERE n = 7"));
        }
        cases.add(new Case(
                        "a virtual column that depends on the time zone",
                        "CREATE TABLE $t (id integer PRIMARY KEY, at timestamp NULL, h integer AS (hour(at)) VIRTUAL)")
                .then("INSERT INTO $t (id, at) VALUES (1, '2025-01-01 12:00:00')"));
        cases.add(new Case(
                        "an invisible column",
                        "CREATE TABLE $t (id integer PRIMARY KEY, hidden integer NOT NULL DEFAULT 7 INVISIBLE, n integer)",
                        "INSERT INTO $t VALUES (1, 1)")
                .where("hidden > 5")
                .then("INSERT INTO $t VALUES (2, 2); UPDATE $t SET hidden = 9 WHERE id = 1"));
        cases.add(
                new Case(
                                "defaults that a MINIMAL insert leaves out",
                                "CREATE TABLE $t (id integer AUTO_INCREMENT PRIMARY KEY, r varchar(8) DEFAULT 'EU', n integer DEFAULT 5)")
                        .where("r = 'EU'")
                        .then(
                                "SET binlog_row_image = MINIMAL; INSERT INTO $t (n) VALUES (1); INSERT INTO $t (r) VALUES ('EU'), ('US'); INSERT INTO $t () VALUES ()"));
        cases.add(new Case(
                        "`odd name; é-1`",
                        "names that need quotes",
                        List.of(
                                "CREATE TABLE $t (`a``b` integer PRIMARY KEY, `Select` integer, `n` integer, `c0` blob)"))
                .where("`select` + n > 0 AND c0 IS NULL")
                .then("INSERT INTO $t VALUES (1, 1, 0, NULL), (2, 0, 0, NULL)")
                .then("TRUNCATE $t"));
        cases.add(new Case(
                        "a partitioned table",
                        "CREATE TABLE $t (id integer PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 3",
                        "INSERT INTO $t VALUES (1), (2)")
                .then("UPDATE $t SET id = id + 10"));
        return cases;
    }

    private static List<Case> statements() {
        return List.of(
                small("TRUNCATE behind comments")
                        .then("/* tag ; */ TRUNCATE $t; INSERT INTO $t VALUES (3, 'EU')")
                        .then("-- one\n# two\ntruncate /* three */ table `$t`; INSERT INTO $t VALUES (4, 'EU')")
                        .then("/*!50000 TRUNCATE TABLE */ $t"),
                small("TRUNCATE of a name in double quotes")
                        .then("SET sql_mode = 'ANSI_QUOTES'; TRUNCATE \"$t\"; SET sql_mode = 'ALLOW_INVALID_DATES'"),
                small("REPLACE and ON DUPLICATE KEY")
                        .then("REPLACE INTO $t VALUES (1, 'US'), (2, 'EU'), (3, 'EU')")
                        .then("INSERT INTO $t VALUES (1, 'x'), (4, 'EU') ON DUPLICATE KEY UPDATE r = 'EU'"),
                small("DDL that changes neither rows nor columns")
                        .then(
                                "CREATE INDEX i ON $t (r); ALTER TABLE $t ADD UNIQUE u (r, id), DROP INDEX i, COMMENT = 'TRUNCATE $t', ALGORITHM = COPY; UPDATE $t SET r = 'EU'")
                        .then(
                                "OPTIMIZE TABLE $t; ALTER TABLE $t ALTER r SET DEFAULT 'x'; CREATE TABLE IF NOT EXISTS $t (x integer); DELETE FROM $t WHERE id = 1"),
                small("DDL on other tables that mentions this one")
                        .then(
                                "CREATE TABLE $t_a LIKE $t; ALTER TABLE $t_a ADD $t integer, ADD FOREIGN KEY ($t) REFERENCES $t (id); RENAME TABLE $t_a TO $t_b;"
                                        + " TRUNCATE $t_b; CREATE VIEW $t_v AS SELECT * FROM $t; DROP VIEW $t_v; DROP TABLE $t_b; UPDATE $t SET r = 'EU'"));
    }

    private static List<Case> targets() {
        String unique = "CREATE TABLE $t (id integer PRIMARY KEY, u varchar(8) UNIQUE, big text)";
        return List.of(
                new Case(
                                "no row is overwritten through a unique index",
                                unique,
                                "INSERT INTO $t VALUES (1, 'x', ''), (3, 'y', '')")
                        .onTarget(unique)
                        .then("DELETE FROM $t WHERE id = 1; INSERT INTO $t VALUES (2, 'x', '')")
                        .then(
                                "SET binlog_row_image = NOBLOB; UPDATE $t SET u = NULL WHERE id = 2; UPDATE $t SET u = 'x' WHERE id = 3; UPDATE $t SET u = 'y' WHERE id = 2"),
                small("a wider table, whose AUTO_INCREMENT key takes a zero")
                        .onTarget("CREATE TABLE $t (ID bigint AUTO_INCREMENT PRIMARY KEY, r text)")
                        .then("INSERT INTO $t VALUES (0, 'EU')"),
                small("the target's foreign keys do not act")
                        .onTarget(
                                "CREATE TABLE $t_parent (id integer PRIMARY KEY)",
                                "CREATE TABLE $t (id integer PRIMARY KEY, r varchar(8), FOREIGN KEY (id) REFERENCES $t_parent (id))")
                        .then("UPDATE $t SET r = 'EU'"),
                new Case(
                                "a patch does not set off ON UPDATE",
                                "CREATE TABLE $t (id integer PRIMARY KEY, n integer, at datetime)",
                                "INSERT INTO $t VALUES (1, 1, '2020-01-01')")
                        .onTarget(
                                "CREATE TABLE $t (id integer PRIMARY KEY, n integer, at datetime ON UPDATE CURRENT_TIMESTAMP)")
                        .then("SET binlog_row_image = MINIMAL; UPDATE $t SET n = 2"),
                new Case(
                                "the target generates a column as the source does",
                                "CREATE TABLE $t (id integer PRIMARY KEY, g integer AS (id + 1) STORED)")
                        .onTarget("CREATE TABLE $t (id integer PRIMARY KEY, g integer AS (id + 1) STORED)")
                        .then("INSERT INTO $t (id) VALUES (1)"));
    }

    private static Case small(String title) {
        return new Case(title, SMALL).where("r = 'EU'");
    }

    /** A copied key must be the same as a logged one, and must find its row at the source and on the target. */
    private static Case key(String type, String first, String second) {
        return new Case(
                        "a key of " + type,
                        "CREATE TABLE $t (id %s PRIMARY KEY, n integer, m integer)".formatted(type),
                        "INSERT INTO $t VALUES (%s, 1, 1), (%s, 0, 2)".formatted(first, second))
                .where("n = 1")
                .then("SET binlog_row_image = MINIMAL; UPDATE $t SET n = 1 - n")
                .then("UPDATE $t SET n = 1")
                .then("DELETE FROM $t WHERE m = 1");
    }

    private static String partially(String image, String update) {
        return "SET binlog_row_image = %s, binlog_row_value_options = PARTIAL_JSON; %s; COMMIT; SET binlog_row_value_options = ''"
                .formatted(image, update);
    }
}
