package io.penstock.tests.flinkcdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.MysqlDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes to rows that a connector does not report stop the job. */
@Tag("long")
class FlinkCdcWatchTest {
    @TempDir
    private Path folder;

    @Test
    void aTableThatCanBeCascadedToIsRefused() throws IOException {
        try (CdcJob job = new CdcJob(folder, cascading()).start(1)) {
            assertThat(job.awaitFailure()).contains("UNLOGGED_CASCADE", "regions can cascade", "allowCascades()");
        }
    }

    @Test
    void anAllowedCascadeStopsTheJobWhenItHappens() throws IOException {
        CdcStream stream = cascading().builtWith("cascades");
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            job.awaitEqualToSource();
            stream.execute("INSERT INTO regions VALUES ('mars')", "UPDATE orders SET amount = 7");
            job.awaitEqualToSource();
            stream.execute("DELETE FROM regions");

            assertThat(job.awaitFailure()).contains("UNLOGGED_CASCADE", "may have cascaded");
        }
    }

    @Test
    void aChangeInStatementFormatWhileTheJobIsDown() throws IOException {
        CdcStream stream = Orders.onMysql(folder, 10);
        try (CdcJob job = new CdcJob(folder, stream).start(2)) {
            job.awaitEqualToSource();
            job.awaitCheckpoint();
            job.kill();
            ((MysqlDatabase) stream.database())
                    .inOwnSession("SET binlog_format = STATEMENT", "UPDATE orders SET amount = 7");

            assertThat(job.start(1).awaitFailure()).contains("STATEMENT_LOGGED", "a change to orders");
        }
    }

    @Test
    void aRewriteOnPostgresStopsTheJobAndItsNextStart() throws IOException {
        CdcStream stream = Orders.onPostgres(folder, 10);
        try (CdcJob job = new CdcJob(folder, stream).start(2)) {
            job.awaitEqualToSource();
            job.awaitCheckpoint();
            stream.execute("ALTER TABLE orders ALTER amount TYPE int USING amount + 1");

            assertThat(job.awaitFailure()).contains("SCHEMA_CHANGED", "rewrote its rows");
            assertThat(job.start(1).awaitFailure()).contains("SCHEMA_CHANGED", "rewrote its rows");
        }
    }

    @Test
    void aPublicationThatLacksTheTableIsRefused() throws IOException {
        CdcStream stream = Orders.onPostgres(folder, 1).execute("CREATE PUBLICATION dbz_publication");
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            assertThat(job.awaitFailure()).contains("PUBLICATION_MISMATCH", "public.orders");
        }
    }

    @Test
    void overJdbcARetypedColumn() throws IOException {
        CdcStream stream = Orders.onPostgres(folder, 10).overJdbc();
        try (CdcJob job = new CdcJob(folder, stream).start(1)) {
            job.awaitEqualToSource();
            stream.execute("ALTER TABLE orders ALTER amount TYPE numeric(8, 2)");

            assertThat(job.awaitFailure()).contains("SCHEMA_CHANGED", "its column amount");
        }
    }

    private CdcStream cascading() throws IOException {
        return Orders.onMysql(folder, 10)
                .execute(
                        "CREATE TABLE regions (code varchar(8) PRIMARY KEY)",
                        "INSERT IGNORE INTO regions SELECT region FROM orders",
                        "ALTER TABLE orders ADD FOREIGN KEY (region) REFERENCES regions (code) ON DELETE CASCADE");
    }
}
