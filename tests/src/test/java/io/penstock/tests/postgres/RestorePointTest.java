package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.Backup;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Windows;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A commit that follows DDL which changed rows without events is no restore point, though the log reader has yet to notice that. */
class RestorePointTest extends PostgresFixture {
    @Test
    void inAWindowThatClosesAtOnce() {
        sync.backupEvery(1);
        assertRestoresToWhatTheSourceHad(0);
    }

    @Test
    @Tag("long")
    void inAWindowThatStaysOpenThroughCheckpoints() {
        sync.backup(Map.of()).flink("execution.checkpointing.interval", "50 ms");
        assertRestoresToWhatTheSourceHad(100);
    }

    /** The checkpoints give the log reader time to confirm the commit before the DDL. */
    private void assertRestoresToWhatTheSourceHad(int checkpoints) {
        source.execute("""
                CREATE TYPE state AS ENUM ('new');
                CREATE TABLE orders (id integer PRIMARY KEY, s state); CREATE TABLE events (id integer PRIMARY KEY);
                INSERT INTO orders VALUES (1, 'new')
                """);
        sync.wholeTable("orders").wholeTable("events").withoutTarget().start().catchUp();
        // After its first change the log does not describe the table again, which would have the catalog looked at.
        source.execute("INSERT INTO events VALUES (1)");
        sync.catchUp().awaitCheckpoints(checkpoints);

        source.execute("ALTER TYPE state RENAME VALUE 'new' TO 'fresh'; INSERT INTO events VALUES (2)");
        sync.await(
                "the table is copied again",
                () -> Backups.windows(sync.backupPath()).stream()
                        .anyMatch(window -> Backups.manifest(
                                        sync.backupPath(), window.get("window").asLong())
                                .get("definition")
                                .asText()
                                .contains("@copy=")));
        sync.catchUp().stop();

        try (Backup backup = Engines.backup(StoreLocation.parse(sync.backupPath(), Cli.HOME), null, null)
                .open()) {
            List<String> points = new ArrayList<>();
            Set<String> events = new TreeSet<>();
            Set<String> states = new TreeSet<>(Set.of("new"));
            ChainStretch route = Chain.of(backup).toTip();
            new Windows(backup, route.base(), route.last())
                    .forEachChange(table -> List.of(table.endsWith("orders") ? "s" : "id"), (commit, table, change) -> {
                        if (change.operation() == Operation.TRUNCATE) {
                            states.clear();
                        } else {
                            (table.endsWith("orders") ? states : events)
                                    .add(change.row().text(0));
                            points.addAll(commit.live() ? List.of(events + " " + states) : List.of());
                        }
                    });
            assertThat(points).contains("[1] [new]").isSubsetOf("[1] [new]", "[1, 2] [fresh]");
            assertThat(events + " " + states).isEqualTo("[1, 2] [fresh]");
            assertThat(route.last().manifest().end().live()).isTrue();
        }
    }
}
