package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.Findings;
import io.penstock.model.position.Phase;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableState;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import io.penstock.sources.engine.admin.SourceAdmin;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives a target's session as the job does while a table is copied again beside the log, with a second table that stays current. */
class CopyBesideLogTest extends TargetFixture {
    /** More than are merged in the log's own transaction. */
    private static final int MANY = 6000;

    private static final String LINEAGE = "lineage";
    private static final String COLUMNS = "(id integer PRIMARY KEY, code integer UNIQUE, note text)";

    private TargetEngine engine;
    private TargetSession session;
    private long epoch;
    private TablePlan big;
    private TablePlan other;
    private Scope scope;

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void onPostgresALargeMergeLetsTheLogPassAndSurvivesAKill() {
        mergeLarge("postgres");
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"mysql", "mysql without PROCESS", "mariadb", "pooled postgres"})
    void aLargeMergeLetsTheLogPassAndSurvivesAKill(String kind) {
        mergeLarge(kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void aCopyThatIsGivenUpOrBegunAgainLeavesNothingAndASmallOneIsMergedAtOnce(String kind) {
        start(kind, 3);
        beginCopy();
        copy(7, 9, "abandoned");
        commit();
        session.reshape(epoch, scope = scope.awaiting(big.id(), "it changed"));
        assertThat(sideTables("copy")).isZero();

        beginCopy();
        copy(10, 12, "failed");
        commit();
        session.beginCopies(epoch, scope, List.of(big), Blueprint.KEYS_ONLY);
        copy(2, 4, "new");
        commit();
        assertThat(notes()).containsExactly("old 3");

        session.reshape(epoch, scope = scope.withCopied(Set.of(big.id())));
        assertThat(commit()).isEqualTo(Phase.LIVE);
        assertThat(target.query("SELECT id FROM big ORDER BY id")).containsExactly("2", "3", "4");
        assertThat(notes()).containsExactly("new 3");
        assertThat(sideTables("copy")).isZero();
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql", "mysql without PROCESS"})
    void aCopyTableThatSomeoneEmptiesIsNeverMerged(String kind) {
        start(kind, 3);
        beginCopy();
        copy(1, 3, "new");
        commit();
        session.reshape(epoch, scope = scope.withCopied(Set.of(big.id())));
        target.execute("TRUNCATE " + (target instanceof PostgresDatabase ? "penstock." : "")
                + target.value(sideTablesSql("table_name", "copy")));

        assertThatThrownBy(this::commit).hasMessageContaining("was emptied");
        assertThat(notes()).containsExactly("old 3");
        assertThat(ScopeDefinition.parse(engine.progress(scope)
                                .fence(LINEAGE)
                                .definitions()
                                .get(0))
                        .recordOf(big.name())
                        .orElseThrow()
                        .state())
                .isEqualTo(TableState.AWAITED);
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"postgres", "mysql"})
    void aTruncateDuringTheMergeTakesEffectAfterIt(String kind) {
        start(kind, MANY);
        beginCopy();
        copy(1, MANY, "new");
        session.reshape(epoch, scope = scope.withCopied(Set.of(big.id())));
        Connection blocker = holdUpTheMerge();
        session.apply(big, new TableChanges(true, List.of(), List.of(row(5, 5, "only")), List.of()), true);
        assertThat(commit()).isEqualTo(Phase.CATCHING_UP);
        Sql.close(blocker);

        Wait.until("it is live", () -> commit() == Phase.LIVE);
        assertThat(notes()).containsExactly("only 1");
    }

    /** Rows that hand their unique values on cannot be parted, and go in together. */
    @ParameterizedTest
    @Tag("long")
    @CsvSource({"postgres, 0", "postgres, 1", "mysql, 0", "mysql, 1", "mariadb, 0"})
    void manyChangesDuringTheMergeGoInOverSeveralCommits(String kind, int codeShift) {
        int count = 2 * MANY;
        start(kind, count);
        beginCopy();
        copy(2, count, "new");
        session.reshape(epoch, scope = scope.withCopied(Set.of(big.id())));
        Connection blocker = holdUpTheMerge();
        write(
                big,
                true,
                IntStream.rangeClosed(MANY / 2, count)
                        .mapToObj(id -> row(id, id + codeShift, "log"))
                        .toArray(Row[]::new));
        session.apply(
                big,
                new TableChanges(
                        false,
                        rows(2, 100, "").stream().map(big::keyOfOutputRow).toList(),
                        List.of(),
                        List.of()),
                true);
        assertThat(commit()).isEqualTo(Phase.CATCHING_UP);
        Sql.close(blocker);

        Set<Long> seen = new HashSet<>();
        Wait.until("it is live", () -> {
            Phase phase = commit();
            seen.add(target.number("SELECT count(*) FROM big WHERE note = 'log'"));
            return phase == Phase.LIVE;
        });
        seen.remove(0L);
        assertThat(seen.size() > 1).as("%s", seen).isEqualTo(codeShift == 0);
        assertThat(notes()).containsExactly("log " + (count - MANY / 2 + 1), "new " + (MANY / 2 - 101));
        assertThat(sideTables("slice")).isZero();
    }

    private void mergeLarge(String kind) {
        start(kind, MANY);
        beginCopy();
        copy(2, MANY / 2, "stale");
        // The log writes a key ahead of its chunk, and one that no chunk has.
        write(big, false, row(MANY, 0, "log"), row(MANY + 1, 1, "log"));
        commit();
        restart();
        copy(2, MANY, "new");
        // Rows that swap their unique values pass through staging, which an exact commit merges.
        write(other, false, row(1, 2, "swapped"));
        commit(false);
        write(other, true, row(2, 1, "swapped"));
        assertThat(commit()).isEqualTo(Phase.CATCHING_UP);
        assertThat(target.query("SELECT code FROM other ORDER BY id")).containsExactly("2", "1");
        assertThat(session.progress().orElseThrow().copiedRows()).isEqualTo(MANY + 2 + (MANY / 2 - 1) + (MANY - 1));

        session.reshape(epoch, scope = scope.withCopied(Set.of(big.id())));
        Connection blocker = holdUpTheMerge();
        write(other, true, row(3, 3, "meanwhile"));
        write(big, true, row(MANY + 2, MANY + 2, "log"));
        Row patch = row(3, 0, "patched").with(1, Row.ABSENT);
        assertThat(session.apply(
                        big,
                        new TableChanges(false, List.of(big.keyOfOutputRow(row(2, 0, ""))), List.of(), List.of(patch)),
                        true))
                .isEmpty();
        assertThat(commit()).isEqualTo(Phase.CATCHING_UP);
        assertThat(target.number("SELECT count(*) FROM other")).isEqualTo(3);
        assertThat(notes()).containsExactly("old " + MANY);

        // The old session is not closed: its merge goes on until the fence ends it.
        TargetSession killed = session;
        epoch = engine.progress(scope).fence(LINEAGE).epoch();
        open();
        awaitWaitingMerge();
        killed.close();

        // The table gains a column, which ends this merge too.
        source.execute("ALTER TABLE big ADD more integer");
        big = plan("big").fromCopy(big.copy());
        Sql.close(blocker);
        session.reshape(epoch, scope = new Scope(scope.name(), List.of(big, other)));
        write(big, true, row(4, 4, "wider").paddedTo(4).with(3, Row.cellOf("44")));

        Wait.until("it is live", () -> commit() == Phase.LIVE);
        assertThat(notes()).containsExactly("log 2", "new " + (MANY - 4), "patched 1", "wider 1");
        assertThat(target.query("SELECT code FROM big WHERE id = 3 OR more = 44 ORDER BY id"))
                .containsExactly("3", "4");
        assertThat(sideTables("copy")).isZero();
        restart();
        assertThat(commit()).isEqualTo(Phase.LIVE);
    }

    /** Locks a row that the merge must delete, and returns once the merge waits for it. */
    private Connection holdUpTheMerge() {
        Connection blocker = target.connect();
        Sql.execute(blocker, "BEGIN");
        Sql.query(blocker, "SELECT id FROM big WHERE id = 1 FOR UPDATE");
        awaitWaitingMerge();
        return blocker;
    }

    private void awaitWaitingMerge() {
        assertThat(commit()).isEqualTo(Phase.CATCHING_UP);
        String merging = target instanceof PostgresDatabase
                ? "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
                : "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'DELETE held FROM `big`%'";
        Wait.until("the merge has begun", () -> target.number(merging) == 1);
    }

    private void start(String kind, int rows) {
        between(
                PostgresDatabase.source(Servers.sharedPostgres()),
                kind.endsWith("postgres")
                        ? PostgresDatabase.target(Servers.sharedPostgres())
                        : MysqlDatabase.target(
                                kind.equals("mariadb") ? Servers.sharedMariaDb() : Servers.sharedMysql()));
        if (kind.startsWith("pooled")) {
            sync.urls(source.url(), target.url() + (target.url().contains("?") ? "&" : "?") + "pool_mode=transaction");
        } else if (kind.endsWith("PROCESS")) {
            MysqlDatabase database = (MysqlDatabase) target;
            target.execute("CREATE USER writer_%1$s IDENTIFIED BY 'secret'; GRANT ALL ON %1$s.* TO writer_%1$s"
                    .formatted(database.name()));
            sync.urls(source.url(), database.server().url(database.name(), "writer_" + database.name(), "secret"));
        }
        for (String table : List.of("big", "other")) {
            source.execute("CREATE TABLE %s %s".formatted(table, COLUMNS));
            target.execute("CREATE TABLE %s %s"
                    .formatted(
                            table, target instanceof PostgresDatabase ? COLUMNS : COLUMNS.replace("text", "longtext")));
            sync.wholeTable(table);
        }
        big = plan("big");
        other = plan("other");
        scope = new Scope(sync.name(), List.of(big, other));
        engine = sync.pipeline().scopes().get(0).targetEngine();
        engine.progress(scope).claim(LINEAGE);
        session = engine.openSession(scope, LINEAGE);
        session.load(Map.of(big, rows(1, rows, "old"), other, rows(1, 2, "old")));
        restart();
        assertThat(commit()).isEqualTo(Phase.LIVE);
    }

    private TablePlan plan(String table) {
        try (SourceAdmin admin = sync.pipeline().sourceEngine().openAdmin()) {
            return admin.plan(List.of(new TableRequest(table, null, List.of(), List.of())), new Findings())
                    .get(0);
        }
    }

    private void restart() {
        session.close();
        epoch = engine.progress(scope).fence(LINEAGE).epoch();
        open();
    }

    private void open() {
        session = engine.openSession(scope, LINEAGE);
        session.reshape(epoch, scope);
    }

    private void beginCopy() {
        session.reshape(epoch, scope = scope.awaiting(big.id(), "it changed"));
        big = big.fromCopy(big.copy() + 1);
        scope = scope.replanned(any -> big).copyingAwaited();
        session.beginCopies(epoch, scope, List.of(big), Blueprint.KEYS_ONLY);
    }

    private void copy(int first, int last, String note) {
        session.addCopied(big, rows(first, last, note));
    }

    private void write(TablePlan table, boolean exact, Row... rows) {
        session.apply(
                table,
                new TableChanges(
                        false, Stream.of(rows).map(table::keyOfOutputRow).toList(), List.of(rows), List.of()),
                exact);
    }

    private Phase commit() {
        return commit(true);
    }

    private Phase commit(boolean exact) {
        Phase phase = exact && scope.isWhole() ? Phase.LIVE : Phase.CATCHING_UP;
        return session.commit(epoch, new TargetSession.Advance(phase, exact, "position", "horizon", null, Map.of()));
    }

    /** How many rows of the copied table have each note. */
    private List<String> notes() {
        return target.query("SELECT concat(note, ' ', count(*)) FROM big GROUP BY note ORDER BY note");
    }

    private long sideTables(String part) {
        return target.number(sideTablesSql("count(*)", part));
    }

    private String sideTablesSql(String select, String part) {
        return "SELECT %s FROM information_schema.tables WHERE table_schema = %s AND table_name LIKE '%%staged%%%s'"
                .formatted(select, target instanceof PostgresDatabase ? "'penstock'" : "database()", part);
    }

    private static List<Row> rows(int first, int last, String note) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(id -> row(id, id, note))
                .toList();
    }

    private static Row row(int id, int code, String note) {
        return new Row(
                new byte[][] {Row.cellOf(String.valueOf(id)), Row.cellOf(String.valueOf(code)), Row.cellOf(note)});
    }
}
