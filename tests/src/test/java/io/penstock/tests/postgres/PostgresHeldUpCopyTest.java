package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.sources.engine.Admission;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.HeldUpCopySuite;
import io.penstock.tests.support.LogProbe;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class PostgresHeldUpCopyTest extends HeldUpCopySuite {
    private static final String PARTITIONED =
            "CREATE TABLE copied (%s) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF copied FOR VALUES FROM (1) TO (1000)"
                    .formatted(COLUMNS);
    private static final String HIGH_PARTITION =
            "CREATE TABLE high PARTITION OF copied FOR VALUES FROM (1000) TO (2000); INSERT INTO copied VALUES (1000, 'EU', 0, '')";

    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected String lock(Connection holder, String table) {
        Sql.execute(holder, "BEGIN; LOCK TABLE " + table);
        return "server process " + Sql.query(holder, "SELECT pg_backend_pid()").get(0);
    }

    /** The transaction began before the table was published, so its change is in no log and only the copy can have it. */
    @Test
    void anOpenTransactionHoldsUpOnlyTheCopyAndIsNotLost() throws SQLException {
        create("copied");
        create("steady");
        sync.table("steady", EU).start().catchUp().stop();

        try (Connection open = source.connect()) {
            Sql.execute(open, "BEGIN; UPDATE copied SET r = 'EU' WHERE id = 1");
            sync.table("copied", EU).start();
            assertOnlyTheCopyWaitsFor("server process "
                    + Sql.query(open, "SELECT pg_backend_pid()").get(0));
            Sql.execute(open, "COMMIT");
        }

        assertCurrent();
    }

    @Test
    void aNewPartitionAndALaterTransactionLeaveTheCopyAlone() throws SQLException {
        source.execute(PARTITIONED);
        sync.table("copied", EU).start().catchUp().stop();
        source.execute("INSERT INTO copied SELECT n, 'EU', n, '' FROM " + engine().series(500));
        long before = sync.progress().copiedRows();
        sync.onSource("copy-rows-per-second", 100).startRecopying("copied");
        long copy = copyNumber(sync.awaitProgress("the copy has begun", progress -> progress.copiedRows() > before));

        try (Connection open = source.connect()) {
            Sql.execute(open, "BEGIN; SELECT pg_current_xact_id()");
            source.execute(HIGH_PARTITION);
            assertCurrent();
        }

        assertThat(copyNumber(sync)).isEqualTo(copy);
    }

    @Test
    void aPartitionThatIsFilledWhileItsTableIsAwaitedIsNotTakenForEmpty() {
        source.execute(PARTITIONED);
        try (LogProbe log = new LogProbe(sync.wholeTable("copied"))) {
            Admission admission = log.admit("copied");
            source.execute(HIGH_PARTITION);
            log.join(admission);
            log.catchUp();
            source.execute("TRUNCATE low");

            log.assertRefuses(ErrorCode.SCHEMA_CHANGED, "truncated without the others");
        }
    }

    private static long copyNumber(Sync sync) {
        return ScopeDefinition.parse(sync.progress().definition()).newestCopy();
    }
}
