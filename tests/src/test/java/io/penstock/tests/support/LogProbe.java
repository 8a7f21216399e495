package io.penstock.tests.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a pipeline's log without Flink, which is quicker where only the reader's answer matters. */
public final class LogProbe implements AutoCloseable, LogReader.Listener {
    private final SourceEngine engine;
    private Scope scope;
    private final Path spillDirectory;
    private final Map<String, List<Row>> newRows = new HashMap<>();
    private Position position;
    private String notes;
    private LogReader log;
    private Position horizon;
    private int truncates;
    private int commits;
    private Transaction lastChange;

    /** Notes the position. The log is opened only when it is first read. */
    public LogProbe(Sync sync) {
        this.engine = sync.pipeline().sourceEngine();
        this.scope = plan(sync);
        this.spillDirectory = sync.file().getParent();
        LogStart start = engine.begin(scope, false);
        this.position = engine.positions().parse(start.position());
        this.notes = start.notes();
    }

    public static Scope plan(Sync sync) {
        Pipeline pipeline = sync.pipeline();
        try (SourceAdmin admin = pipeline.sourceEngine().openAdmin()) {
            Findings findings = new Findings();
            Scope scope = new Scope(
                    pipeline.name(), admin.plan(pipeline.scopes().get(0).tables(), findings));
            findings.throwFirstProblem();
            return scope;
        }
    }

    public LogProbe catchUp() {
        if (log == null) {
            log = engine.openLog(scope, new LogStart(position.text(), notes), spillDirectory);
        }
        Position goal = log.now();
        Deadline deadline = Deadline.after(Wait.LIMIT);
        do {
            assertThat(deadline.hasPassed()).as("the log's end is not reached").isFalse();
            log.poll(this);
        } while (!position.contains(goal));
        notes = log.notes();
        return this;
    }

    /** Takes the table out of the log, and has the source admit it again. */
    public Admission admit(String table) {
        close();
        scope = scope.awaiting(planOf(table).id(), "the test says so");
        return engine.admit(scope, spillDirectory);
    }

    /** Reads to the log's end without the awaited tables, and goes on with them from there. */
    public void join(Admission admission) {
        catchUp().close();
        notes = admission
                .joinAt(
                        new LogStart(position.text(), notes),
                        scope.awaited().stream().map(Scope.Awaited::plan).toList())
                .orElseThrow();
        scope = scope.copyingAwaited();
    }

    public void assertRefuses(ErrorCode code, String... words) {
        assertThatThrownBy(this::catchUp)
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.sentence())
                                .startsWith(code + ": ")
                                .contains(words));
    }

    /** The inserted and updated rows of a table. */
    public List<Row> rowsOf(String table) {
        return newRows.getOrDefault(table, List.of());
    }

    public List<String> idsOf(String table) {
        return rowsOf(table).stream().map(row -> row.text(0)).toList();
    }

    /** The last transaction that changed a row. */
    public Transaction lastChange() {
        return lastChange;
    }

    public int commits() {
        return commits;
    }

    public int truncates() {
        return truncates;
    }

    @Override
    public void change(TablePlan table, Row before, Row after) {
        if (after != null) {
            newRows.computeIfAbsent(table.name().name(), name -> new ArrayList<>())
                    .add(after);
        }
    }

    @Override
    public void uncertainChange(TablePlan table, Row before, Row after) {
        change(table, before, after);
    }

    @Override
    public void truncate(TablePlan table) {
        truncates++;
    }

    @Override
    public void reshape(TablePlan table) {
        scope = scope.reshaped(Map.of(table.id(), table.shape()));
    }

    @Override
    public void alter(TablePlan table, Alteration alteration) {
        reshape(alteration.applyToChosen(scope.table(table.id())));
    }

    @Override
    public void raiseHorizon(Position raised) {
        horizon = raised;
    }

    /** Whether the reader has said that the scope cannot be live yet. */
    public boolean isBeforeRaisedHorizon() {
        return horizon != null && !position.contains(horizon);
    }

    public List<String> columnsOf(String table) {
        return planOf(table).output().columnNames();
    }

    /** What the rows from before the column was added hold in it. */
    public String fillOf(String table, String column) {
        return planOf(table).history().fills().get(column);
    }

    private TablePlan planOf(String table) {
        return scope.tables().stream()
                .filter(plan -> plan.name().name().equals(table))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void commit(Transaction transaction) {
        commits++;
        if (transaction.changes() > 0) {
            lastChange = transaction;
        }
        position = position.plus(transaction);
    }

    /** The next read opens the log again, from what a checkpoint would hold. */
    @Override
    public void close() {
        if (log != null) {
            log.close();
            log = null;
        }
    }
}
