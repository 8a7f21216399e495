package io.penstock.tests.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.chain.Goal;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TableContents;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A source, a target and a pipeline between them, for tests in which the tables change. */
public abstract class RevisionFixture {
    protected static final String EU = "r = 'EU'";
    protected static final String COLUMNS = "id integer PRIMARY KEY, r varchar(8), n integer, note varchar(20)";

    protected TestDatabase source;
    protected TestDatabase target;
    protected Sync sync;
    private final List<TestDatabase> databases = new ArrayList<>();

    protected abstract Engine engine();

    @BeforeEach
    void createDatabases() {
        source = engine().newSource();
        databases.add(source);
        target = newTarget();
        sync = new Sync(source, target);
    }

    @AfterEach
    void release() {
        sync.close();
        databases.forEach(TestDatabase::release);
    }

    protected TestDatabase newTarget() {
        return own(engine().newTarget());
    }

    protected TestDatabase own(TestDatabase database) {
        databases.add(database);
        return database;
    }

    /** Its ids go from one to nine, and their regions are US, UK and EU in turn. */
    protected void create(String table) {
        source.execute("CREATE TABLE %s (%s)".formatted(table, COLUMNS));
        fill(table);
    }

    protected void fill(String table) {
        source.execute("INSERT INTO %s (id, r, n, note) VALUES %s"
                .formatted(
                        table,
                        IntStream.rangeClosed(1, 9)
                                .mapToObj(id -> "(%1$d, '%2$s', %1$d, 'note %1$d')"
                                        .formatted(id, List.of("EU", "US", "UK").get(id % 3)))
                                .collect(joining(", "))));
    }

    protected void assertCurrent() {
        sync.catchUp();
        TableContents.assertHeldBy(target, sync.contents());
    }

    /** Postgres's DDL is noticed a moment after the log has passed it. */
    protected void awaitCurrent() {
        Wait.patiently("the target has it all").untilAsserted(this::assertCurrent);
    }

    protected void assertRestores(Goal goal, Map<String, TableContents> expected) {
        TestDatabase restored = newTarget();
        new Restore(sync.backupPath(), restored).to(goal).run();
        TableContents.assertHeldBy(restored, expected);
    }

    protected static void awaitHeld(Restore follower, TestDatabase copy, Map<String, TableContents> expected) {
        Wait.patiently("the follower has it all").untilAsserted(() -> {
            follower.requireRunning();
            assertThatCode(() -> TableContents.assertHeldBy(copy, expected)).doesNotThrowAnyException();
        });
    }

    protected static void assertLacks(TestDatabase database, String table) {
        assertThatThrownBy(() -> database.columns(table)).hasMessageContaining("exist");
    }

    protected String check() {
        return Cli.runHere("check", sync.file()).output();
    }
}
