package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.DdlSuite;
import io.penstock.tests.conformance.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;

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

    /** A new WAL sender would decode from the slot's restart point, while every table waited. */
    @Test
    void aTableIsCopiedAgainWithoutANewConnectionToTheLog() {
        String sender = "SELECT active_pid FROM pg_replication_slots WHERE database = current_database()";
        create("altered");
        create("steady");
        sync.table("altered", EU).table("steady", EU).start().catchUp();
        List<String> before = source.query(sender);

        source.execute(
                "UPDATE steady SET r = 'EU'; ALTER TABLE altered ALTER n TYPE bigint; UPDATE altered SET r = 'EU'");
        awaitCurrent();
        source.execute("DELETE FROM steady WHERE id = 1; DELETE FROM altered WHERE id = 1");

        assertCurrent();
        assertThat(source.query(sender)).isEqualTo(before);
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
