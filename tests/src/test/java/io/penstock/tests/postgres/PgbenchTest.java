package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** pgbench's TPC-B, with a filter that its rows keep crossing, through the real command and real kills. */
class PgbenchTest extends PostgresFixture {
    // Each transaction adds the same amount to one teller and one branch. Read in one snapshot with the phase.
    private static final String IMBALANCE_WHILE_LIVE = """
            SELECT (SELECT sum(tbalance) FROM pgbench_tellers) - (SELECT sum(bbalance) FROM pgbench_branches)
            FROM penstock.progress WHERE phase = 'live'
            """;

    @Test
    void killedThreeTimesItEndsEqualAndNeverShowsPartOfATransaction() throws Exception {
        Process setUp = source.server().client("pgbench", "--initialize", "--quiet", "--scale=2", source.name());
        assertThat(setUp.waitFor(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS) && setUp.exitValue() == 0)
                .isTrue();
        source.execute("UPDATE pgbench_accounts SET abalance = aid % 2001 - 1000");
        sync.table("pgbench_accounts", "abalance > 0")
                .wholeTable("pgbench_tellers")
                .wholeTable("pgbench_branches");
        List<String> imbalances = new ArrayList<>();

        Process load = source.server()
                .client("pgbench", "--client=3", "--rate=1500", "--time=600", "--no-vacuum", source.name());
        try {
            try (Cli run = Cli.start("run", sync.parallelism(2).file())) {
                run.awaitWhileRunning("the copy has begun", () -> progress("copied_rows") > 0);
            }
            for (int parallelism : List.of(1, 3)) {
                long movedOut = progress("moved_out");
                try (Cli run = Cli.start("run", sync.parallelism(parallelism).file())) {
                    run.awaitWhileRunning("more rows have moved out", () -> {
                        imbalances.addAll(target.query(IMBALANCE_WHILE_LIVE));
                        return progress("moved_out") > movedOut + 4000;
                    });
                }
            }
        } finally {
            stop(load);
        }

        Cli.Result last = Cli.run("run", sync.parallelism(2).file(), "--until-caught-up");
        assertThat(last.exitCode()).as(last.output()).isZero();
        sync.assertTargetEqualsSource();
        assertThat(imbalances).isNotEmpty().containsOnly("0");
        assertThat(progress("moved_in")).isPositive();
    }

    private void stop(Process load) {
        load.destroy();
        String clients = "FROM pg_stat_activity WHERE application_name = 'pgbench' AND datname = current_database()";
        source.execute("SELECT pg_terminate_backend(pid) " + clients);
        Wait.until("pgbench has gone", () -> source.number("SELECT count(*) " + clients) == 0);
    }

    private long progress(String column) {
        return target.value("SELECT to_regclass('penstock.progress')") == null
                ? 0
                : target.number("SELECT " + column + " FROM penstock.progress");
    }
}
