package io.penstock.tests.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.penstock.cli.cutover.Counters;
import io.penstock.cli.cutover.Cutover;
import io.penstock.cli.cutover.Dangling;
import io.penstock.cli.cutover.EmbeddedRun;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.Verifier;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Verify;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a cutover finds in its second check, of all that can happen after its first. */
public abstract class CutoverSuite {
    private static final String TABLES = """
            CREATE TABLE c_parents (id integer PRIMARY KEY, code integer NOT NULL UNIQUE, r varchar(8));
            CREATE TABLE c_children (id integer PRIMARY KEY, parent integer, code integer, n integer, ticket %s UNIQUE%s);
            CREATE TABLE c_scratch (id integer PRIMARY KEY, n integer);
            CREATE TABLE c_fixed (n integer)
            """;

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;
    private final List<String> steps = new ArrayList<>();

    protected abstract Engine engine();

    protected TestDatabase newTarget() {
        return engine().newTarget();
    }

    /** The type of a column that the source fills in. */
    protected abstract String sourceSerial();

    protected String targetSerial() {
        return sourceSerial();
    }

    @BeforeEach
    void create() {
        source = engine().newSource();
        target = newTarget();
        List.of(TABLES.formatted(sourceSerial(), "").split(";")).forEach(source::execute);
        target.execute(
                TABLES.formatted(
                        targetSerial(),
                        ", CONSTRAINT by_id FOREIGN KEY (parent) REFERENCES c_parents (id), CONSTRAINT by_code FOREIGN KEY (code) REFERENCES c_parents (code)"));
        source.execute("INSERT INTO c_parents VALUES (1, 11, 'EU'), (2, 12, 'EU'), (3, 13, 'EU'), (4, 14, 'US')");
        source.execute(
                "INSERT INTO c_children VALUES (1, 1, 11, 0, 1), (2, 2, NULL, 0, 2), (3, NULL, 13, 0, 3), (4, 1, 11, 0, 4)");
        source.execute("INSERT INTO c_scratch VALUES (1, 0)");
        source.execute("INSERT INTO c_fixed VALUES (1)");
        sync = new Sync(source, target)
                .table("c_parents", "r = 'EU'")
                .wholeTable("c_children")
                .wholeTable("c_scratch")
                .table("c_fixed", Map.of("copy-only", true));
        sync.start().catchUp();
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        target.release();
    }

    @Test
    void onlyWhatHasChangedIsCheckedOnceWritesHaveStopped() {
        Cutover.Report refused = cutOver(false, () -> {
            source.execute("UPDATE c_parents SET r = 'US' WHERE id = 2");
            source.execute("UPDATE c_parents SET code = 23 WHERE id = 3");
            source.execute("INSERT INTO c_children VALUES (5, 4, NULL, 0, 5)");
            source.execute("UPDATE c_children SET n = 1 WHERE id = 4");
            source.execute("INSERT INTO c_fixed VALUES (2)");
            sync.catchUp();
            target.execute("UPDATE c_children SET n = 99 WHERE id = 4");
        });
        assertThat(refused.ok()).isFalse();
        assertThat(steps).last().isEqualTo("Checking what has changed since.");
        assertThat(wrongKeys(refused)).containsExactly("(id)=(4)");
        assertThat(refused.verification().staleCopies())
                .singleElement()
                .asString()
                .endsWith("c_fixed");
        assertThat(refused.dangling())
                .extracting(Dangling::foreignKey, rows -> Set.copyOf(rows.keys()))
                .containsExactlyInAnyOrder(
                        tuple("by_id", Set.of("(id)=(2)", "(id)=(5)")), tuple("by_code", Set.of("(id)=(3)")));

        Cli.Result early = Verify.run("cutover", sync, "--repair");
        assertThat(early.exitCode()).as(early.output()).isOne();
        assertThat(early.output())
                .contains("in 1 row, such as (id)=(3). The foreign key by_code is on the target", "--accept dangling")
                .doesNotContain("Stop the application");

        source.execute("UPDATE c_children SET parent = NULL, code = NULL WHERE id <> 1");
        Cutover.Report done;
        try (Load load = new Load(
                source::execute,
                Duration.ofMillis(5),
                number -> "INSERT INTO c_children VALUES (%d, 1, 11, 0, %d)".formatted(100 + number, 100 + number))) {
            done = cutOver(false, () -> {
                source.execute("INSERT INTO c_children VALUES (6, 1, 11, 0, 700000)");
                load.close();
            });
        }
        assertThat(done.ok()).as(done.toString()).isTrue();
        assertThat(done.pause().fullCheckBecause()).isNull();
        assertThat(done.counters()).extracting(Counters.Setting::column).containsExactly("ticket");
        Wait.until("the run ends", sync::hasEnded);
        assertSameRows();
        target.execute("INSERT INTO c_children (id) VALUES (7)");
        assertThat(target.number("SELECT ticket FROM c_children WHERE id = 7")).isEqualTo(700_001);
        assertThat(target.number("SELECT count(*) FROM " + changesTable())).isZero();
    }

    /** Each time, a row that nothing has written since is spoilt, which only a comparison of its whole table can find. */
    @Test
    @Tag("long")
    void whatItCannotKeepUpWithIsComparedWhole() {
        assertRefusedAfter("too many rows have changed", () -> {
            target.execute("UPDATE %s SET used_bytes = 268435455 WHERE number = 0".formatted(changesTable()));
            source.execute("UPDATE c_scratch SET n = n + 1");
        });
        assertRefusedAfter("a table has been altered or copied", () -> {
            sync.stop().startRecopying("c_scratch").catchUp();
        });

        Cutover.Report truncated = cutOver(false, () -> {
            sync.crash();
            source.execute("UPDATE c_children SET n = 7 WHERE id = 2");
            source.execute("TRUNCATE c_scratch");
            sync.start()
                    .catchUp()
                    .await("the table is emptied", () -> target.number("SELECT count(*) FROM c_scratch") == 0)
                    .catchUp();
            target.execute("UPDATE c_children SET n = 99 WHERE id = 2; INSERT INTO c_scratch VALUES (8, 8)");
        });
        assertThat(wrongKeys(truncated)).containsExactlyInAnyOrder("(id)=(2)", "(id)=(8)");

        Cutover.Report repaired = cutOver(true, () -> {
            source.execute("UPDATE c_children SET n = 8 WHERE id = 3");
            source.execute("INSERT INTO c_fixed VALUES (3)");
            sync.catchUp();
            target.execute("DELETE FROM c_children WHERE id = 3");
        });
        assertThat(repaired.ok()).as(repaired.toString()).isTrue();
        assertThat(repaired.verification().sum(TableReport::repaired)).isEqualTo(3);
        assertSameRows();
    }

    private void assertRefusedAfter(String reason, Runnable change) {
        Cutover.Report report = cutOver(false, () -> {
            change.run();
            target.execute("UPDATE c_children SET n = 99 WHERE id = 1");
        });
        assertThat(steps).last().asString().startsWith("Verifying every row, because " + reason);
        assertThat(wrongKeys(report)).containsExactly("(id)=(1)");
        target.execute("UPDATE c_children SET n = 0 WHERE id = 1");
    }

    /** The step is taken when it asks that writes be stopped. */
    protected Cutover.Report cutOver(boolean repair, Runnable whenAsked) {
        EmbeddedRun job = new EmbeddedRun(new StateDirectory(sync.stateDirectory()));
        Cutover.Request request = new Cutover.Request(
                new Verifier.Request(repair, Duration.ofMinutes(1), 100, Set.of()), Duration.ofMillis(100), Set.of());
        try (SourceAndTarget ends =
                new SourceAndTarget(StoredNames.resolve(sync.pipeline().scopes().get(0)), job::isRunning)) {
            return new Cutover(ends, request, new Cutover.Listener() {
                        @Override
                        public void step(String what) {
                            steps.add(what);
                        }

                        @Override
                        public void verified(TableReport table) {}

                        @Override
                        public void askToStopWrites(boolean areGoingOn) {
                            whenAsked.run();
                        }

                        @Override
                        public boolean hasConfirmed() {
                            return true;
                        }
                    })
                    .run(job);
        }
    }

    protected static List<String> wrongKeys(Cutover.Report report) {
        return report.verification().tables().stream()
                .flatMap(table -> table.keys().stream())
                .map(difference -> difference.key())
                .toList();
    }

    private String changesTable() {
        return target.value(
                target.url().startsWith("postgres")
                        ? "SELECT 'penstock.' || tablename FROM pg_tables WHERE tablename LIKE 'changes%'"
                        : "SHOW TABLES LIKE 'penstock_changes%'");
    }

    /** In words that both engines print alike. */
    private void assertSameRows() {
        sync.contents().forEach((table, contents) -> {
            String query = "SELECT concat_ws(' ', %s) FROM %s"
                    .formatted(
                            contents.columns().stream()
                                    .map("coalesce(concat(%s), '')"::formatted)
                                    .collect(joining(", ")),
                            table);
            assertThat(target.query(query))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(source.query(query + " WHERE " + sync.filterOf(table)));
        });
    }
}
