package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A pipeline's table of one row, for what `verify --repair` and `cutover` leave behind. The first of them creates it. */
public final class AuditTable {
    private static final int FORMAT = 1;

    private static final String COLUMNS = """
            id integer PRIMARY KEY,
            format integer NOT NULL,
            lineage %1$s NOT NULL,
            marks %1$s NOT NULL,
            marked bigint NOT NULL DEFAULT 0,
            heard bigint NOT NULL DEFAULT 0,
            cutover_epoch bigint NOT NULL DEFAULT -1
            """;

    /**
     * The row, but for its {@link RepairMarks}.
     *
     * @param marked how often marks or doubts were added
     * @param heard how many of those times a job knows of
     */
    public record Entry(long marked, long heard, long cutoverEpoch) {}

    private final TargetDatabase database;
    private final Session session;
    private final OwnTable table;

    public AuditTable(TargetDatabase database) {
        this.database = database;
        this.session = database.session();
        this.table = new OwnTable(database, "audit", FORMAT);
    }

    public Optional<Entry> read(String lineage) throws SQLException {
        return table.exists()
                ? session.queryFirst(
                        table.sql("SELECT format, marked, heard, cutover_epoch FROM %s WHERE lineage = ?"),
                        this::toEntry,
                        lineage)
                : Optional.empty();
    }

    RepairMarks marks() throws SQLException {
        return RepairMarks.parse(session.text(table.sql("SELECT marks FROM %s")));
    }

    void addMarks(String lineage, Consumer<RepairMarks> additions) throws SQLException {
        alertJob(lineage, () -> {
            RepairMarks marks = marks();
            additions.accept(marks);
            session.update(table.sql("UPDATE %s SET marks = ?"), marks.text());
        });
    }

    /** Takes the step, and raises the count that the job watches, in one transaction. */
    void alertJob(String lineage, Session.Step step) throws SQLException {
        change(lineage, () -> {
            step.run();
            session.update(table.sql("UPDATE %s SET marked = marked + 1"));
        });
    }

    void noteHeard(long marked) throws SQLException {
        session.update(table.sql("UPDATE %s SET heard = ? WHERE heard < ?"), marked, marked);
    }

    void noteCutover(String lineage) throws SQLException {
        change(
                lineage,
                () -> session.update(
                        table.sql("UPDATE %s SET cutover_epoch = ?"),
                        database.progress().read().orElseThrow().epoch()));
    }

    /** Without a progress row, the note is one that {@code remove} has left. */
    public boolean isCutOver(Optional<Progress> progress) throws SQLException {
        if (progress.isEmpty()) {
            return table.exists() && session.holds(table.sql("SELECT count(*) > 0 FROM %s WHERE cutover_epoch >= 0"));
        }
        return read(progress.get().lineage())
                .filter(entry -> entry.cutoverEpoch() == progress.get().epoch())
                .isPresent();
    }

    /** The step is a part of the same transaction. */
    public void withdrawCutover(String lineage, Session.Step step) throws SQLException {
        change(lineage, () -> {
            session.update(table.sql("UPDATE %s SET cutover_epoch = -1"));
            step.run();
        });
    }

    public TableName name() {
        return table.name();
    }

    public void drop() throws SQLException {
        table.drop();
    }

    /** The progress row's lock puts two changes in order. */
    void change(String lineage, Session.Step step) throws SQLException {
        table.createIfMissing(COLUMNS);
        session.connection().setAutoCommit(false);
        Progress.require(database.progress().lock(), lineage);
        if (read(lineage).isEmpty()) {
            session.update(table.sql("DELETE FROM %s"));
            session.update(
                    table.sql("INSERT INTO %s (id, format, lineage, marks) VALUES (1, ?, ?, '')"), FORMAT, lineage);
        }
        step.run();
        database.commit(Set.of());
        session.connection().setAutoCommit(true);
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        table.requireFormat(row);
        return new Entry(row.getLong(2), row.getLong(3), row.getLong(4));
    }
}
