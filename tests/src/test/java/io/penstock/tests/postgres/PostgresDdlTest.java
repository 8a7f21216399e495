package io.penstock.tests.postgres;

import io.penstock.tests.conformance.DdlSuite;
import io.penstock.tests.conformance.Engine;
import java.util.List;

class PostgresDdlTest extends DdlSuite {
    private static final String PARTITIONED = """
            CREATE TABLE $t ($columns) PARTITION BY RANGE (id);
            CREATE TABLE $t_low PARTITION OF $t FOR VALUES FROM (0) TO (10);
            CREATE TABLE $t_high PARTITION OF $t FOR VALUES FROM (10) TO (20) |\s""";

    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String rename(String table, String newName) {
        return "ALTER TABLE %s RENAME TO %s".formatted(table, newName);
    }

    @Override
    protected List<String> ownCases() {
        String withEnum =
                "CREATE TYPE $t_mood AS ENUM ('sad', 'glad'); CREATE TABLE $t ($columns, mood $t_mood DEFAULT 'sad') | ";
        return List.of(
                "ALTER TABLE $t ADD more float8 DEFAULT random()",
                "ALTER TABLE $t ALTER n TYPE bigint USING n * 5000000000",
                "ALTER TABLE $t ALTER n TYPE integer USING n + 1",
                "ALTER TABLE $t ALTER note TYPE integer USING length(note)",
                "ALTER TABLE $t ALTER id TYPE bigint",
                "ALTER TABLE $t ALTER r TYPE text USING CASE r WHEN 'UK' THEN 'EU' ELSE r END",
                "CREATE TABLE $t ($columns); CREATE COLLATION $t_loose " + PostgresTestEngine.looseCollation()
                        + " | UPDATE $t SET r = 'eu' WHERE id = 5; ALTER TABLE $t ALTER r TYPE text COLLATE $t_loose",
                "ALTER TABLE $t DROP CONSTRAINT $t_pkey, ADD PRIMARY KEY (id, r)",
                "CREATE TABLE $t_new (LIKE $t INCLUDING ALL); INSERT INTO $t_new SELECT id, r, -n FROM $t; DROP TABLE $t; ALTER TABLE $t_new RENAME TO $t",
                withEnum + "ALTER TYPE $t_mood RENAME VALUE 'sad' TO 'blue'",
                withEnum + "ALTER TYPE $t_mood ADD VALUE 'mad'; COMMIT; UPDATE $t SET mood = 'mad' WHERE id = 9",
                PARTITIONED + "TRUNCATE $t_low",
                PARTITIONED + "DROP TABLE $t_low",
                PARTITIONED + "ALTER TABLE $t DETACH PARTITION $t_low",
                PARTITIONED
                        + "CREATE TABLE $t_top (LIKE $t); INSERT INTO $t_top VALUES (21, 'EU'); ALTER TABLE $t ATTACH PARTITION $t_top DEFAULT");
    }
}
