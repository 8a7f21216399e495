package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sync;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that the log does not have, or has only in part. */
class UnloggedRowsTest extends PostgresFixture {
    private static final String PARTS = """
            CREATE TABLE %1$s (id integer PRIMARY KEY, v %2$s) PARTITION BY RANGE (id);
            CREATE TABLE %1$s_low PARTITION OF %1$s FOR VALUES FROM (0) TO (10); INSERT INTO %1$s VALUES (1)
            """;

    /** Only a partition with text has a table for large values, which shows what made its new file. */
    @ParameterizedTest
    @ValueSource(strings = {"text", "integer"})
    void aPartitionThatWasUnloggedForAWhileOutdatesItsTable(String type) {
        List<String> ways = List.of(
                "ALTER TABLE %1$s_low SET UNLOGGED; INSERT INTO %1$s VALUES (2); ALTER TABLE %1$s_low SET LOGGED",
                "ALTER TABLE %1$s_low SET UNLOGGED; DELETE FROM %1$s; ALTER TABLE %1$s_low SET LOGGED",
                "CREATE UNLOGGED TABLE %1$s_top PARTITION OF %1$s DEFAULT; INSERT INTO %1$s VALUES (11); ALTER TABLE %1$s_top SET LOGGED");
        for (String way : ways) {
            String table = "parts" + ways.indexOf(way);
            source.execute(PARTS.formatted(table, type));
            try (Sync other = new Sync(source, target).wholeTable(table);
                    LogProbe log = new LogProbe(other)) {
                source.execute(way.formatted(table));
                log.assertRefuses(ErrorCode.SCHEMA_CHANGED, table);
            }
        }
    }

    @Test
    void aPartitionsOtherNewFilesDoNot() {
        source.execute(PARTS.formatted("wide", "text") + ";" + PARTS.formatted("narrow", "integer"));
        try (LogProbe log = new LogProbe(sync.wholeTable("wide").wholeTable("narrow"))) {
            source.execute("VACUUM FULL wide, narrow");
            log.catchUp().close();
            source.execute("TRUNCATE wide, narrow; INSERT INTO narrow VALUES (2)");

            assertThat(log.catchUp().truncates()).isEqualTo(2);
        }
    }

    /** Citus is played by the one table of its catalog that says which tables it has taken over. */
    @Test
    void aTableThatCitusDistributesIsRefused() {
        source.execute("""
                CREATE TABLE orders (id integer PRIMARY KEY);
                SET allow_system_table_mods = on; CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass)
                """);
        try (LogProbe log = new LogProbe(sync.wholeTable("orders"))) {
            source.execute("INSERT INTO pg_dist_partition VALUES ('orders')");
            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "Citus");
        }
        assertThat(Cli.runHere("check", sync.file()).output()).contains("UNSUPPORTED_TABLE", "Citus", "copy-only");
    }

    @Test
    @Tag("long")
    void aPartitionMayGenerateAColumnInItsOwnWay() {
        source.execute("""
                CREATE TABLE parts (id integer PRIMARY KEY, n integer, g integer %s) PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10);
                CREATE TABLE high (id integer NOT NULL, n integer, g integer GENERATED ALWAYS AS (n * 100) STORED);
                ALTER TABLE parts ATTACH PARTITION high DEFAULT
                """.formatted(source.server().majorVersion() < 16 ? "" : "GENERATED ALWAYS AS (n * 2) STORED"));
        sync.table("parts", "g > 3").start().catchUp();

        source.execute(
                "INSERT INTO parts (id, n) VALUES (1, 1), (2, 2), (11, 1), (12, 2); UPDATE parts SET n = 0 WHERE id = 12");
        sync.catchUp().assertTargetEqualsSource();
    }
}
