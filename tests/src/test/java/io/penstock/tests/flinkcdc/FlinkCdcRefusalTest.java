package io.penstock.tests.flinkcdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the Flink CDC path stops at, rather than lose or leak a row. */
@Tag("long")
class FlinkCdcRefusalTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres | backfill                                       | skipSnapshotBackfill(true)
            mysql    | backfill                                       | skipSnapshotBackfill(true)
            postgres | no TRUNCATE                                    | decodingPluginName("pgoutput")
            mysql    | no TRUNCATE                                    | includeSchemaChanges(true)
            postgres | latest                                         | startupOptions(StartupOptions.initial())
            postgres | snapshot                                       | startupOptions(StartupOptions.initial())
            mysql    | latest                                         | startupOptions(StartupOptions.initial())
            mysql    | snapshot                                       | startupOptions(StartupOptions.initial())
            mysql    | earliest                                       | startupOptions(StartupOptions.initial())
            postgres | no properties                                  | truncate.handling.mode is not include
            postgres | unlisted                                       | does not read public.orders
            mysql    | unlisted                                       | does not read orders
            mysql    | skipped.operations=d                           | skipped.operations changes or drops
            postgres | event.processing.failure.handling.mode=skip    | handling.mode changes or drops
            """)
    void aSourceThatWouldLoseChanges(String engine, String mistake, String remedy) throws IOException {
        CdcStream stream = engine.equals("mysql") ? Orders.onMysql(folder, 1) : Orders.onPostgres(folder, 1);
        assertThat(failureOf(stream.builtWith(mistake)))
                .contains("BAD_OPTION: Cannot use the Flink CDC source", remedy);
    }

    @Test
    void aKeyThatDebeziumDoesNotGiveExactly() throws IOException {
        CdcStream stream = Orders.onMysql(folder, 1)
                .execute("CREATE TABLE days (day date PRIMARY KEY)")
                .table("days", "true");
        assertThat(failureOf(stream)).contains("NO_USABLE_KEY", "column day, of type date");
    }

    @Test
    void aPartitionedTable() throws IOException {
        CdcStream stream = Orders.onPostgres(folder, 1)
                .execute("CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id)")
                .table("parts", "true");
        assertThat(failureOf(stream)).contains("UNSUPPORTED_TABLE", "public.parts");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        orders | true) OR (true | INVALID_FILTER
        absent | true           | UNKNOWN_TABLE
        days   | true           | NO_USABLE_KEY
        """)
    void overJdbc(String table, String where, String code) throws IOException {
        CdcStream stream = Orders.onPostgres(folder, 1)
                .execute("CREATE TABLE days (day date PRIMARY KEY)")
                .table(table, where);
        assertThat(failureOf(stream.overJdbc())).contains(code, "public." + table);
    }

    @Test
    void mariaDb() throws IOException {
        assertThat(failureOf(Orders.onMysql(Servers.sharedMariaDb(), folder, 1)))
                .contains("BAD_OPTION", "only MySQL and Postgres");
    }

    @Test
    void ddlThatChangesRowsAndAnEditedFilter() throws IOException {
        CdcStream stream = Orders.onMysql(folder, 10).table("orders", "region = 'eu'", "id, region, amount, note");
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            job.awaitEqualToSource();
            job.awaitCheckpoint();
            stream.execute(
                    "ALTER TABLE orders ADD later int AFTER id, ADD INDEX (amount)",
                    "UPDATE orders SET amount = 1, later = 2");
            job.awaitEqualToSource();

            stream.execute("ALTER TABLE orders DROP later, MODIFY region varchar(8) COLLATE utf8mb4_bin NOT NULL");
            assertThat(job.awaitFailure()).contains("SCHEMA_CHANGED", "orders: the binlog has DDL");

            stream.execute("ALTER TABLE orders MODIFY region varchar(8) NOT NULL")
                    .table("orders", "region = 'us'");
            assertThat(job.start(1).awaitFailure()).contains("PIPELINE_CHANGED");
        }
    }

    private String failureOf(CdcStream stream) throws IOException {
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            return job.awaitFailure();
        }
    }
}
