package io.penstock.tests.mysql;

import static io.penstock.tests.mysql.OrdinaryRows.FILTER;
import static io.penstock.tests.mysql.OrdinaryRows.TABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.benchmark.Database;
import io.penstock.tests.benchmark.FlinkCdcJob;
import io.penstock.tests.benchmark.FlinkCdcScript;
import io.penstock.tests.benchmark.Running;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Penstock and Flink CDC read the same table and the same binary log, and must leave the same rows in Postgres. */
@Tag("long")
class FlinkCdcDifferentialTest {
    private static final String KEYS = "SELECT id FROM %s WHERE %s ORDER BY id";

    private final MysqlDatabase source = MysqlDatabase.source(Servers.sharedMysql());
    private final PostgresDatabase ours = PostgresDatabase.target(Servers.sharedPostgres());
    private final PostgresDatabase theirs = PostgresDatabase.target(Servers.sharedPostgres());
    private final Sync sync = new Sync(source, ours).table(TABLE, FILTER);

    @AfterEach
    void release() {
        sync.close();
        source.release();
        ours.release();
        theirs.release();
    }

    @Test
    void bothEndWithTheSameRows(@TempDir Path folder) throws Exception {
        OrdinaryRows writes = new OrdinaryRows(1);
        source.execute("CREATE TABLE %s (%s)".formatted(TABLE, OrdinaryRows.mysqlColumns()));
        theirs.execute("CREATE TABLE %s (%s)".formatted(TABLE, OrdinaryRows.postgresColumns()));
        commit(500, writes::insert);
        FlinkCdcJob.build();
        FlinkCdcScript script = new FlinkCdcScript(
                Database.plain(source.url()), Database.plain(theirs.url()), TABLE, OrdinaryRows.flinkColumns(), FILTER);

        List<String> copied;
        try (Running peer = FlinkCdcJob.start(script, folder)) {
            sync.start().catchUp();
            awaitKeys(peer);
            copied = rows(ours);
            assertThat(copied).isNotEmpty().containsExactlyElementsOf(rows(theirs));

            for (int transaction = 0; transaction < 100; transaction++) {
                commit(20, writes::change);
            }
            // A key that arrives last, so that the right keys mean the end of the log.
            source.execute("INSERT INTO %s (id, region, quantity) VALUES (0, 'EU', 0)".formatted(TABLE));
            sync.catchUp();
            awaitKeys(peer);
            // Its sink may show a part of a batch, and a clean stop writes the rest.
            peer.stop();
        }

        assertThat(rows(ours)).isNotEmpty().isNotEqualTo(copied).containsExactlyElementsOf(rows(theirs));
    }

    private void commit(int count, Supplier<String> statement) {
        source.execute(Stream.generate(statement).limit(count).collect(joining(";\n")));
    }

    private void awaitKeys(Running peer) {
        List<String> expected = source.query(KEYS.formatted(TABLE, FILTER));
        Wait.patiently("Flink CDC has the source's keys").untilAsserted(() -> {
            peer.checkAlive();
            assertThat(theirs.query(KEYS.formatted(TABLE, "true"))).isEqualTo(expected);
        });
    }

    private static List<String> rows(PostgresDatabase target) {
        return target.rows(TABLE, "*", "true");
    }
}
