package io.penstock.sinks.postgres;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresErrors;
import io.penstock.model.Phase;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a scope's tables and its progress row, in one transaction at a time. */
final class PostgresTargetSession implements TargetSession {
    /** A checkpoint counts on what we have committed, so it must survive a crash of the server. */
    static final String COMMIT_DURABLY =
            "SELECT set_config('synchronous_commit', 'local', false) WHERE current_setting('synchronous_commit') = 'off'";

    // Every statement finds its rows by key. A plan made while a table was small or unanalysed would go on scanning it.
    private static final String BY_KEY =
            "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off";

    private record Destination(
            TargetTable table, TableWriter writer, @Nullable Staging staging) {
        TableWriter copyWriter() {
            return staging == null ? writer : staging.writer();
        }
    }

    private final Session session;
    private final String pipeline;
    private final Scope scope;
    private final String lineage;
    private final ProgressTable progress;
    private final boolean triggersSilenced;
    private final Map<TablePlan, Destination> destinations = new HashMap<>();
    private final Set<Destination> written = new LinkedHashSet<>();

    // Null until the first write, when any staging table may still hold an earlier writer's rows.
    private @Nullable Set<Destination> staged;

    PostgresTargetSession(Session session, String pipeline, Scope scope, String lineage) throws SQLException {
        this.session = session;
        this.pipeline = pipeline;
        this.scope = scope;
        this.lineage = lineage;
        this.progress = new ProgressTable(session, pipeline);
        this.triggersSilenced = Triggers.silence(session);
        session.execute(BY_KEY);
        session.texts(COMMIT_DURABLY);
        session.texts("SELECT set_config('application_name', ?, false)", PostgresSinkProgress.writerName(lineage));
        session.connection().setAutoCommit(false);
    }

    @Override
    public Optional<Progress> progress() {
        return session.call("read the progress row", progress::read);
    }

    @Override
    public long load(Map<TablePlan, List<Row>> rows) {
        return session.call("load copied rows", () -> {
            // Only a chunk that is read again after a crash meets its own rows, so the first try deletes nothing.
            if (!tryLoad(rows, false)) {
                session.connection().rollback();
                tryLoad(rows, true);
            }
            long copied = progress.countCopied(
                    lineage, rows.values().stream().mapToLong(List::size).sum());
            finishTransaction();
            return copied;
        });
    }

    private boolean tryLoad(Map<TablePlan, List<Row>> rowsByTable, boolean replace) throws SQLException {
        for (Map.Entry<TablePlan, List<Row>> entry : rowsByTable.entrySet()) {
            List<Row> rows = entry.getValue();
            Destination destination = destination(entry.getKey());
            written.add(destination);
            TableWriter writer = destination.copyWriter();
            try {
                writer.delete(
                        replace
                                ? rows.stream()
                                        .map(entry.getKey()::keyOfOutputRow)
                                        .toList()
                                : List.of());
                writer.insert(rows);
            } catch (SQLException e) {
                if (!replace && PostgresErrors.is(e, PostgresErrors.UNIQUE_VIOLATION)) {
                    return false;
                }
                throw writer.failure(e, rows);
            }
        }
        return true;
    }

    @Override
    public List<RowKey> apply(TablePlan table, TableChanges changes, boolean exact) {
        Destination destination = session.call("inspect " + table.name(), () -> destination(table));
        Staging staging = destination.staging();
        written.add(destination);
        try {
            if (staging == null || (exact && !staged().contains(destination))) {
                return destination.writer().apply(changes);
            }
            staged().add(destination);
            if (changes.truncated()) {
                destination.writer().clear();
            }
            return staging.apply(changes);
        } catch (SQLException e) {
            throw destination.writer().failure(e, changes.rows());
        }
    }

    @Override
    public void commit(long epoch, Advance advance) {
        session.run("commit", () -> {
            if (advance.phase() == Phase.LIVE) {
                mergeStaged();
            }
            progress.advance(lineage, epoch, advance);
            finishTransaction();
        });
    }

    @Override
    public void close() {
        session.close();
    }

    private void mergeStaged() throws SQLException {
        for (Destination destination : staged()) {
            written.add(destination);
            try {
                requireNonNull(destination.staging()).merge();
            } catch (SQLException e) {
                throw destination.writer().failure(e, List.of());
            }
        }
        staged().clear();
    }

    private void finishTransaction() throws SQLException {
        // Each time, because a cascade that someone added since would take our deletes for real ones.
        if (!triggersSilenced && !written.isEmpty()) {
            Triggers.requireNone(
                    session,
                    written.stream()
                            .mapToLong(destination -> destination.table().oid())
                            .toArray());
        }
        written.clear();
        session.connection().commit();
    }

    private Set<Destination> staged() throws SQLException {
        if (staged == null) {
            staged = new LinkedHashSet<>();
            for (TablePlan table : scope.tables()) {
                if (destination(table).staging() != null) {
                    staged.add(destination(table));
                }
            }
        }
        return staged;
    }

    private Destination destination(TablePlan plan) throws SQLException {
        Destination destination = destinations.get(plan);
        if (destination == null) {
            TargetTable table = TargetTable.require(session, plan);
            TableWriter writer = new TableWriter(session, table, table.sqlName(), !table.constrained());
            destination = new Destination(
                    table, writer, Staging.find(session, pipeline, table).orElse(null));
            destinations.put(plan, destination);
        }
        return destination;
    }
}
