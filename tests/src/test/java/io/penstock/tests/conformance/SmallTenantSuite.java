package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.tests.support.LogProbe;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A copy of one tenant among many. */
public abstract class SmallTenantSuite extends RevisionFixture {
    private static final int ROWS = 60_000;
    private static final int CHUNK_ROWS = 40;

    /** The statement that gives the planner the table's statistics. */
    protected abstract String analyze(String table);

    @Test
    void anIndexSparesTheWalkOfEveryKey() {
        source.execute("CREATE TABLE t (id integer PRIMARY KEY, tenant integer, plain integer, note varchar(80))");
        source.execute("INSERT INTO t SELECT n, n % 600, n % 600, repeat('x', 80) FROM " + engine().series(ROWS));
        source.execute("CREATE INDEX by_tenant ON t (tenant)");
        source.execute(analyze("t"));

        // The tenant has a hundred rows. Each of two shards would give half of a chunk.
        assertThat(boundsOf("tenant = 7", CHUNK_ROWS)).hasSizeBetween(2, 5).doesNotHaveDuplicates();
        assertThat(boundsOf("tenant = 7", CHUNK_ROWS / 4)).hasSizeBetween(10, 20);
        assertThat(boundsOf("plain = 7", ROWS / 10)).hasSizeGreaterThan(8);

        // With a limit the chunks are as small, and only the rows that are read count against it.
        sync.table("t", "tenant = 7").onSource("copy-rows-per-second", 100).start();
        assertCurrent();
        assertThat(target.number("SELECT count(*) FROM t")).isEqualTo(100);
    }

    private List<String> boundsOf(String filter, long chunkRows) {
        TablePlan table = LogProbe.plan(sync.table("t", filter)).tables().get(0);
        List<String> bounds = new ArrayList<>();
        try (ChunkReader reader = sync.pipeline().sourceEngine().openChunkReader()) {
            for (Row bound = reader.nextBound(table, table.where(), null, chunkRows);
                    bound != null;
                    bound = reader.nextBound(table, table.where(), bound, chunkRows)) {
                bounds.add(bound.text(0));
            }
        }
        return bounds;
    }
}
