package io.penstock.tests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.Sysbench;
import io.penstock.tests.support.KillDrill;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** sysbench's writes, with a filter that its rows keep crossing, through the real command and real kills. */
@Tag("long")
class SysbenchTest {
    private static final long TABLE_ROWS = 20_000;

    private final MysqlDatabase source = MysqlDatabase.source(Servers.sharedMysql());
    private final MysqlDatabase target = MysqlDatabase.target(Servers.sharedMysql());
    private final Sync sync = new Sync(source, target);

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void killedThreeTimesItEndsEqualAndNeverShowsPartOfATransaction() throws SQLException {
        KillDrill.awaitSuccess(sysbench("prepare"));
        // Each transaction adds one to a k, and deletes a row and inserts it again.
        sync.table("sbtest1", "k % 2 = 0").wholeTable("sbtest2");
        List<Long> rowCounts = new ArrayList<>();

        try (KillDrill drill = new KillDrill(sync)) {
            Process load = sysbench("--threads=3", "--rate=500", "--time=600", "run");
            try {
                drill.killThreeTimes(1000, () -> {
                    if (drill.isLive()) {
                        rowCounts.add(target.number("SELECT count(*) FROM sbtest2"));
                    }
                });
            } finally {
                stop(load);
            }
            drill.assertEndsEqual();
        }
        assertThat(rowCounts).isNotEmpty().containsOnly(TABLE_ROWS);
    }

    private Process sysbench(String... command) {
        List<String> args = new ArrayList<>(
                List.of("oltp_write_only", "--tables=2", "--table-size=" + TABLE_ROWS, "--rand-type=uniform"));
        args.addAll(List.of(command));
        return Sysbench.start(source.server(), source.name(), args.toArray(String[]::new));
    }

    private void stop(Process load) throws SQLException {
        load.destroyForcibly();
        Wait.until("sysbench has gone", () -> !load.isAlive());
        // The locks wait for a commit that the server is still working on.
        try (Connection connection = source.connect()) {
            Sql.execute(connection, "LOCK TABLES sbtest1 READ, sbtest2 READ");
            Sql.execute(connection, "UNLOCK TABLES");
        }
    }
}
