package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Under synchronous_commit = off, a query can see a commit that a crash would undo. */
@Tag("long")
class AsynchronousCommitTest {
    @Test
    void noRowIsHandedOnThatACrashCanTakeBack() {
        try (PostgresServer server =
                Servers.newPostgres(Map.of("wal_writer_delay", "3s", "bgwriter_delay", "10s", "autovacuum", "off"))) {
            PostgresDatabase source = PostgresDatabase.source(server);
            source.execute("CREATE TABLE t (id integer PRIMARY KEY)");
            try (Sync sync = new Sync(source, source).wholeTable("t")) {
                SourceEngine engine = sync.pipeline().sourceEngine();
                TablePlan table = LogProbe.plan(sync).tables().get(0);
                List<Row> read = new ArrayList<>();

                try (ChunkReader reader = engine.openChunkReader()) {
                    source.execute("SET synchronous_commit = off; INSERT INTO t VALUES (1)");
                    reader.read(table, null, null, read::add);
                    assertOutlivesACrash(read, source);
                }
                try (RowLookup lookup = engine.openLookup()) {
                    source.execute("SET synchronous_commit = off; INSERT INTO t VALUES (2)");
                    RowKey key = table.keyOfOutputRow(new Row(new byte[][] {Row.cellOf("2")}));
                    read.add(lookup.read(table, key, SnapshotLookup.NO_TRANSACTION)
                            .row());
                    assertOutlivesACrash(read, source);
                }
            }
        }
    }

    private static void assertOutlivesACrash(List<Row> read, PostgresDatabase source) {
        source.disconnect();
        source.server().restart();
        assertThat(read)
                .isNotEmpty()
                .extracting(row -> row.text(0))
                .isEqualTo(source.query("SELECT id FROM t ORDER BY 1"));
    }
}
