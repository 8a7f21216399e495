package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.KillDrill;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** pgbench's TPC-B, with a filter that its rows keep crossing, through the real command and real kills. */
@Tag("long")
class PgbenchTest extends PostgresFixture {
    // Each transaction adds the same amount to one teller and one branch. Read in one snapshot with the phase.
    private static final String IMBALANCE_WHILE_LIVE = """
            SELECT (SELECT sum(tbalance) FROM pgbench_tellers) - (SELECT sum(bbalance) FROM pgbench_branches)
            FROM penstock.progress WHERE phase = 'live'
            """;

    @Test
    void killedThreeTimesItEndsEqualAndNeverShowsPartOfATransaction() {
        KillDrill.awaitSuccess(
                source.server().client("pgbench", "--initialize", "--quiet", "--scale=2", source.name()));
        source.execute("UPDATE pgbench_accounts SET abalance = aid % 2001 - 1000");
        sync.table("pgbench_accounts", "abalance > 0")
                .wholeTable("pgbench_tellers")
                .wholeTable("pgbench_branches");
        List<String> imbalances = new ArrayList<>();

        try (KillDrill drill = new KillDrill(sync)) {
            Process load = source.server()
                    .client("pgbench", "--client=3", "--rate=1500", "--time=600", "--no-vacuum", source.name());
            try {
                drill.killThreeTimes(4000, () -> imbalances.addAll(target.query(IMBALANCE_WHILE_LIVE)));
            } finally {
                stop(load);
            }
            drill.assertEndsEqual();
        }
        assertThat(imbalances).isNotEmpty().containsOnly("0");
    }

    private void stop(Process load) {
        load.destroy();
        String clients = "FROM pg_stat_activity WHERE application_name = 'pgbench' AND datname = current_database()";
        source.execute("SELECT pg_terminate_backend(pid) " + clients);
        Wait.until("pgbench has gone", () -> source.number("SELECT count(*) " + clients) == 0);
    }
}
