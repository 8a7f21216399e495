package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.chain.Goal;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RevisionFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The two tables have their rows on different shards, whose streams interleave differently on a replay. */
class VitessRecoveryTest extends RevisionFixture {
    @Override
    protected Engine engine() {
        return new VitessTestEngine(false);
    }

    @Test
    void aTargetThatIsAheadOnBothShardsSkipsWhatItHas() {
        List<String> tables = List.of("ahead_one", "ahead_two");
        tables.forEach(this::create);
        tables.forEach(table -> sync.table(table, EU));
        sync.overTls().backup(Map.of()).withoutPeriodicCheckpoints().start().catchUp();
        tables.forEach(table -> move(table, 1, 3));
        sync.catchUp().crash();

        tables.forEach(table -> move(table, 2, 1));
        sync.parallelism(2).start().catchUp().stop();

        sync.assertTargetEqualsSource();
        assertThat(List.of(
                        sync.progress().copiedRows(),
                        sync.progress().movedIn(),
                        sync.progress().movedOut()))
                .containsExactly(6L, 4L, 4L);
        assertRestores(Goal.NEWEST, sync.contents());
    }

    private void move(String table, int in, int out) {
        source.execute("UPDATE %s SET r = 'EU' WHERE id = %d".formatted(table, in));
        source.execute("UPDATE %s SET r = 'US' WHERE id = %d".formatted(table, out));
    }
}
