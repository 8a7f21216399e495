package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.StartOptions;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.tests.support.Wait;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine without Flink, for what a job's outcome alone does not show. */
class PostgresEngineTest extends PostgresFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            false | r = 'EU'
            false | r IN ('EU', 'UK') AND NOT (id < -5 OR amount >= 10.5)
            false | id NOT IN (1, 2) AND 7 < id AND amount > 3 AND id <> 9007199254740993
            false | at >= '2025-01-01' AND placed BETWEEN '2025-01-01' AND '2025-02-01'
            false | local < '2025-01-01 10:00'
            false | active AND token = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' OR r IS NULL
            false | "Mixed" = 1
            true  | r < 'm'
            true  | r = 'EU' COLLATE "C"
            true  | lower(r) = 'eu'
            true  | placed < at
            true  | id = 1 AND r LIKE 'E%'
            """)
    void onlyWhatIsProvablyTheSameIsJudgedInJava(boolean needsSource, String where) {
        source.execute(
                "CREATE TABLE t (id bigint PRIMARY KEY, r varchar(8), amount numeric(8, 2), placed date, at timestamptz, local timestamp(3),"
                        + " active boolean, token uuid, \"Mixed\" smallint)");

        assertThat(plan("t", where).tables().get(0).filter().condition().needsSource())
                .isEqualTo(needsSource);
    }

    /** A kept snapshot neither blocks the application's DDL nor is fooled by it. */
    @Test
    void oneSnapshotServesEveryTransactionThatItSees() {
        source.execute("CREATE TABLE t (id integer PRIMARY KEY, n integer)");
        Scope scope = plan("t", "n > 0");
        TablePlan table = scope.tables().get(0);
        SourceEngine engine = sync.pipeline().sourceEngine();
        RowKey key = table.keyOfOutputRow(new Row(new byte[][] {Row.cellOf("1"), Row.NULL}));

        try (LogReader log = engine.openLog(scope, engine.begin(scope, false), sync.stateDirectory());
                RowLookup lookup = engine.openLookup()) {
            Transaction first = commit(log, "INSERT INTO t VALUES (1, 1)");
            Transaction second = commit(log, "UPDATE t SET n = 2");
            RowLookup.Result early = lookup.read(table, key, first);
            Transaction third = commit(log, "UPDATE t SET n = 3");

            assertThat(early.row().text(1)).isEqualTo("2");
            assertThat(lookup.read(table, key, second)).isEqualTo(early);
            assertThat(lookup.read(table, key, third).row().text(1)).isEqualTo("3");

            Transaction truncate = commit(log, "TRUNCATE t; INSERT INTO t VALUES (2, 2)");
            RowLookup.Result gone = lookup.read(table, key, third);
            assertThat(gone.row()).isNull();
            assertThat(engine.positions().parse(gone.horizon()).contains(truncate))
                    .isTrue();
        }
    }

    private Scope plan(String table, String where) {
        Preflight preflight =
                Preflight.of(sync.table(table, where).pipeline(), Preflight.State.ABSENT, StartOptions.PLAIN);
        preflight.findings().throwFirstProblem();
        return preflight.scopes().get(0);
    }

    private Transaction commit(LogReader log, String sql) {
        source.execute(sql);
        List<Transaction> transactions = new ArrayList<>();
        LogReader.Listener listener = new LogReader.Listener() {
            @Override
            public void change(TablePlan table, Row before, Row after) {}

            @Override
            public void uncertainChange(TablePlan table, Row before, Row after) {
                throw new AssertionError("Postgres tells every value that changed");
            }

            @Override
            public void truncate(TablePlan table) {}

            @Override
            public void commit(Transaction transaction) {
                if (transaction.changes() > 0) {
                    transactions.add(transaction);
                }
            }
        };
        Wait.until("the transaction arrives", () -> log.poll(listener) && !transactions.isEmpty());
        return transactions.get(0);
    }
}
