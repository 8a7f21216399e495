package io.penstock.tests.postgres;

import io.penstock.tests.conformance.Case;
import java.util.List;
import java.util.stream.Stream;

/** Kinds of source table, and target tables that are there beforehand. */
final class TableCases {
    private static final String LARGE = "repeat('x', 10000)";
    private static final String EXTERNAL = "ALTER TABLE $t ALTER big SET STORAGE EXTERNAL";

    private TableCases() {}

    static List<Case> all() {
        return Stream.of(keys(), partitions(), generated(), targets())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Case> keys() {
        return List.of(
                new Case(
                                "an OR over several chunks of a two-column key",
                                "CREATE TABLE $t (a text, b integer, n integer, PRIMARY KEY (a, b))",
                                "INSERT INTO $t SELECT 'it''s \\ ' || n % 3, n, n % 100 FROM generate_series(1, 110000) AS n")
                        .where("n = 1 OR n = 2")
                        .then("UPDATE $t SET n = n + 1 WHERE b < 500"),
                new Case(
                                "a binary key over several chunks",
                                "CREATE TABLE $t (id bytea PRIMARY KEY, n integer)",
                                "INSERT INTO $t SELECT sha224(n::text::bytea), n FROM generate_series(1, 60000) AS n")
                        .where("n % 50 = 0")
                        .then("DELETE FROM $t WHERE n < 500"),
                new Case(
                                "keys that are nearly equal",
                                "CREATE TABLE $t (a bigint, b text, PRIMARY KEY (b, a))",
                                "INSERT INTO $t VALUES (9007199254740992, 'Ab'), (9007199254740993, 'Ab'), (9007199254740993, 'ab'), (1, '')")
                        .then("DELETE FROM $t WHERE a = 9007199254740993 AND b = 'Ab' OR b = ''"),
                new Case(
                                "a key that changes only its spelling",
                                "CREATE TABLE $t (a citext, b numeric, big text, PRIMARY KEY (a, b))",
                                EXTERNAL,
                                "INSERT INTO $t VALUES ('a', 1.0, %s)".formatted(LARGE))
                        .where("b > 0")
                        .then("UPDATE $t SET a = 'A'; UPDATE $t SET b = 1.00")
                        .then("UPDATE $t SET a = 'a'; UPDATE $t SET a = 'A'; UPDATE $t SET b = 1"),
                new Case(
                                "a key that is itself stored out of line",
                                "CREATE TABLE $t (big text PRIMARY KEY, n integer)",
                                EXTERNAL,
                                "INSERT INTO $t VALUES (repeat('k', 2500), 0)")
                        .where("n < 2")
                        .then("UPDATE $t SET n = 1")
                        .then("UPDATE $t SET n = 2"),
                new Case(
                                "a NOT NULL unique key",
                                "CREATE TABLE $t (code text NOT NULL, n integer); CREATE UNIQUE INDEX $t_code ON $t (code) INCLUDE (n)",
                                "ALTER TABLE $t REPLICA IDENTITY USING INDEX $t_code",
                                "INSERT INTO $t VALUES ('a', 1), ('b', 0)")
                        .where("n = 1")
                        .then("UPDATE $t SET n = 1 - n")
                        .then("UPDATE $t SET code = 'c' WHERE code = 'b'"),
                new Case(
                                "dropped columns",
                                "CREATE TABLE $t (gone integer, id integer PRIMARY KEY, r text); ALTER TABLE $t DROP gone")
                        .where("r = 'EU'")
                        .then("INSERT INTO $t VALUES (1, 'EU'), (2, 'US')"),
                new Case(
                                "\"Odd schema\".\"It's a \"\"T\"\".🙂?\"",
                                "odd names",
                                List.of(
                                        "CREATE SCHEMA \"Odd schema\"",
                                        "CREATE TABLE $t (\"Key %s\" integer PRIMARY KEY, \"select\" text, \"a\"\"b?\" text, n integer, big text)",
                                        EXTERNAL,
                                        "INSERT INTO $t VALUES (1, 'EU', 'x', 0, %1$s), (2, 'US', 'x', 0, %1$s)"
                                                .formatted(LARGE)))
                        .where("\"select\" = 'EU' AND \"a\"\"b?\" LIKE 'x%'")
                        .then("UPDATE $t SET \"select\" = 'EU', n = 1"),
                new Case("items", "a name in lower case", List.of("CREATE TABLE $t (id integer PRIMARY KEY)"))
                        .then("INSERT INTO $t VALUES (1)"),
                new Case("\"Items\"", "the same in mixed case", List.of("CREATE TABLE $t (id integer PRIMARY KEY)"))
                        .then("INSERT INTO $t VALUES (2)"));
    }

    private static List<Case> partitions() {
        String create = """
                CREATE TABLE $t (id integer PRIMARY KEY, r text, big text) PARTITION BY RANGE (id);
                ALTER TABLE $t ALTER big SET STORAGE EXTERNAL;
                CREATE TABLE $t_low PARTITION OF $t FOR VALUES FROM (0) TO (10);
                CREATE TABLE $t_middle PARTITION OF $t FOR VALUES FROM (10) TO (20) PARTITION BY HASH (id);
                CREATE TABLE $t_middle_all PARTITION OF $t_middle FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE TABLE $t_high (big text, r text, id integer NOT NULL);
                ALTER TABLE $t ATTACH PARTITION $t_high FOR VALUES FROM (20) TO (30);
                INSERT INTO $t SELECT n, CASE WHEN n % 2 = 0 THEN 'EU' ELSE 'US' END, repeat('x', 10000) FROM unnest('{1,2,11,12,21,22}'::int[]) AS n
                """;
        return List.of(
                new Case(
                                "rows cross partitions, one of them with its own column order and identity",
                                create,
                                "ALTER TABLE $t_high REPLICA IDENTITY FULL")
                        .where("r = 'EU'")
                        .then("UPDATE $t SET id = id + 22 WHERE id < 3; UPDATE $t SET id = 5, r = 'EU' WHERE id = 21")
                        .then("UPDATE $t SET r = CASE r WHEN 'EU' THEN 'US' ELSE 'EU' END")
                        .then("TRUNCATE $t; INSERT INTO $t VALUES (25, 'EU', '')"),
                new Case(
                                "only the root has a full identity, and its partitions send only keys",
                                create,
                                "ALTER TABLE $t REPLICA IDENTITY FULL")
                        .where("r = 'EU'")
                        .then("DELETE FROM $t WHERE id IN (2, 22)"),
                new Case("a new partition is followed", create)
                        .where("r = 'EU'")
                        .then(
                                "TRUNCATE $t; CREATE TABLE $t_new PARTITION OF $t FOR VALUES FROM (30) TO (40); INSERT INTO $t VALUES (31, 'EU', '')")
                        .then("UPDATE $t SET id = 1")
                        .then("INSERT INTO $t VALUES (32, 'EU', ''); TRUNCATE $t"),
                new Case("the target is partitioned too", create)
                        .onTarget(create.substring(0, create.indexOf("INSERT")))
                        .where("r = 'EU'")
                        .then("UPDATE $t SET r = 'EU'"));
    }

    private static List<Case> generated() {
        String create = """
                CREATE TABLE $t (id integer PRIMARY KEY, n integer, big text,
                    twice numeric(6, 1) GENERATED ALWAYS AS (n * 2) STORED, size integer GENERATED ALWAYS AS (length(big) + n) STORED)
                """;
        String fill = "INSERT INTO $t VALUES (1, 1, %s), (2, 5, 'x'), (3, NULL, NULL)".formatted(LARGE);
        return List.of(
                new Case("a filter on a generated column", create, EXTERNAL, fill)
                        .where("twice > 5")
                        .then("UPDATE $t SET n = 6 - n")
                        .then("UPDATE $t SET n = 9; INSERT INTO $t VALUES (4, 4, 'four')"),
                new Case(
                                "the same under a full identity",
                                create,
                                EXTERNAL,
                                "ALTER TABLE $t REPLICA IDENTITY FULL",
                                fill)
                        .where("twice > 5")
                        .then("UPDATE $t SET n = 6 - n"),
                new Case("the target generates them too", create, EXTERNAL, fill)
                        .onTarget(create)
                        .then("UPDATE $t SET n = 7"));
    }

    private static List<Case> targets() {
        String unique = "CREATE TABLE $t (id integer PRIMARY KEY, u text UNIQUE, big text)";
        String swap =
                "UPDATE $t SET u = 'z' WHERE id = 1; UPDATE $t SET u = 'x' WHERE id = 2; UPDATE $t SET u = 'y' WHERE id = 1";
        String plain = "CREATE TABLE $t (id integer PRIMARY KEY, r text, big text)";
        String fill = "INSERT INTO $t VALUES (1, 'EU', %1$s), (2, 'EU', %1$s)".formatted(LARGE);
        String child = "CREATE TABLE $t (id integer PRIMARY KEY, parent integer REFERENCES parents ON DELETE CASCADE)";
        String parent = "CREATE TABLE parents (id integer PRIMARY KEY, r text)";
        return List.of(
                new Case("rows swap their unique values", unique, "INSERT INTO $t VALUES (1, 'x', ''), (2, 'y', '')")
                        .onTarget(unique)
                        .then(swap)
                        .then("DELETE FROM $t WHERE id = 2; INSERT INTO $t VALUES (0, 'x', '')")
                        .then("TRUNCATE $t; INSERT INTO $t VALUES (5, 'x', '')"),
                new Case(
                                "the same with partial rows",
                                unique,
                                EXTERNAL,
                                "INSERT INTO $t VALUES (1, 'y', %1$s), (2, 'x', %1$s)".formatted(LARGE))
                        .onTarget(unique)
                        .then("UPDATE $t SET u = u || u")
                        .then("UPDATE $t SET u = left(u, 1)")
                        .then(
                                "UPDATE $t SET u = 'w' WHERE id = 2; UPDATE $t SET u = 'x' WHERE id = 1; UPDATE $t SET u = 'y' WHERE id = 2")
                        .then(swap),
                new Case(
                                "a deferrable unique value is shifted in a transaction of several pieces",
                                "CREATE TABLE $t (id integer PRIMARY KEY, u integer UNIQUE DEFERRABLE)",
                                "INSERT INTO $t SELECT n, n FROM generate_series(1, 25000) AS n")
                        .onTarget("CREATE TABLE $t (id integer PRIMARY KEY, u integer UNIQUE)")
                        .then("SELECT 1")
                        .then("SELECT 1")
                        .then("SELECT 1")
                        .then("UPDATE $t SET u = u + 1"),
                new Case(
                                "parents",
                                "a parent moves out",
                                List.of(parent, "INSERT INTO $t VALUES (1, 'EU'), (2, 'EU'), (3, 'US')"))
                        .onTarget(parent)
                        .where("r = 'EU'")
                        .then("UPDATE $t SET r = CASE id WHEN 1 THEN 'US' ELSE r END"),
                new Case("its children stay, and need no parent", child, "INSERT INTO $t VALUES (1, 1), (2, 2), (3, 3)")
                        .onTarget(child)
                        .then("INSERT INTO $t VALUES (4, 3)"),
                new Case("a trigger that edits rows", plain, EXTERNAL, fill)
                        .onTarget(
                                plain,
                                "CREATE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.r = ''edited''; RETURN NEW; END'",
                                "CREATE TRIGGER edit BEFORE INSERT OR UPDATE ON $t FOR EACH ROW EXECUTE FUNCTION edit()")
                        .then("UPDATE $t SET r = 'US'"),
                new Case(
                                "wider types and an identity key",
                                "CREATE TABLE $t (id integer PRIMARY KEY, r varchar(4), big text)",
                                EXTERNAL,
                                fill)
                        .onTarget(
                                "CREATE TABLE $t (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, r varchar(40), big text)")
                        .then("UPDATE $t SET r = 'US'"),
                new Case(
                                "a partial update beside JSON and a float",
                                "CREATE TABLE $t (id integer PRIMARY KEY, j json, f real, big text)",
                                EXTERNAL,
                                "INSERT INTO $t VALUES (1, '{\"a\":  1}', 0.1, %s)".formatted(LARGE))
                        .then("UPDATE $t SET f = 0.3")
                        .then("UPDATE $t SET j = NULL"));
    }
}
