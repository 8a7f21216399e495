package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.Digest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.TableName;
import io.penstock.sinks.engine.Progress;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A pipeline's table of one row, for what `verify --repair` and `cutover` leave behind. The first of them creates it. */
final class AuditTable {
    private static final int FORMAT = 1;

    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS %1$s (
              id integer PRIMARY KEY,
              format integer NOT NULL,
              lineage %2$s NOT NULL,
              marks %2$s NOT NULL,
              marked bigint NOT NULL DEFAULT 0,
              heard bigint NOT NULL DEFAULT 0,
              cutover_epoch bigint NOT NULL DEFAULT -1) %3$s
            """;

    /**
     * The row, but for its {@link RepairMarks}.
     *
     * @param marked how often marks were added
     * @param heard how many of those times a job knows of
     */
    record Entry(long marked, long heard, long cutoverEpoch) {}

    private final TargetDatabase database;
    private final Session session;
    private final TableName name;
    private final String sqlName;

    AuditTable(TargetDatabase database) {
        this.database = database;
        this.session = database.session();
        this.name = database.ownTable(
                "audit_" + Digest.hex(List.of(database.progress().pipeline())));
        this.sqlName = database.plain().quote(name);
    }

    Optional<Entry> read(String lineage) throws SQLException {
        return exists()
                ? session.queryFirst(
                        "SELECT format, marked, heard, cutover_epoch FROM %s WHERE lineage = ?".formatted(sqlName),
                        this::toEntry,
                        lineage)
                : Optional.empty();
    }

    RepairMarks marks() throws SQLException {
        return RepairMarks.parse(session.text("SELECT marks FROM " + sqlName));
    }

    void addMarks(String lineage, Consumer<RepairMarks> additions) throws SQLException {
        change(lineage, () -> {
            RepairMarks marks = marks();
            additions.accept(marks);
            session.update("UPDATE %s SET marks = ?, marked = marked + 1".formatted(sqlName), marks.text());
        });
    }

    void noteHeard(long marked) throws SQLException {
        session.update("UPDATE %s SET heard = ? WHERE heard < ?".formatted(sqlName), marked, marked);
    }

    void noteCutover(String lineage) throws SQLException {
        change(
                lineage,
                () -> session.update(
                        "UPDATE %s SET cutover_epoch = ?".formatted(sqlName),
                        database.progress().read().orElseThrow().epoch()));
    }

    /** Without a progress row, the note is one that {@code remove} has left. */
    boolean isCutOver(Optional<Progress> progress) throws SQLException {
        if (progress.isEmpty()) {
            return exists() && session.holds("SELECT count(*) > 0 FROM %s WHERE cutover_epoch >= 0".formatted(sqlName));
        }
        return read(progress.get().lineage())
                .filter(entry -> entry.cutoverEpoch() == progress.get().epoch())
                .isPresent();
    }

    /** The step is a part of the same transaction. */
    void withdrawCutover(String lineage, Session.Step step) throws SQLException {
        change(lineage, () -> {
            session.update("UPDATE %s SET cutover_epoch = -1".formatted(sqlName));
            step.run();
        });
    }

    TableName name() {
        return name;
    }

    void drop() throws SQLException {
        if (exists()) {
            session.execute("DROP TABLE " + sqlName);
        }
    }

    /** The progress row's lock puts two changes in order. */
    private void change(String lineage, Session.Step step) throws SQLException {
        if (!exists()) {
            ProgressTable.Layout layout = database.progress().layout();
            session.execute(CREATE.formatted(sqlName, layout.textType(), layout.options()));
        }
        session.connection().setAutoCommit(false);
        Progress.require(database.progress().lock(), lineage);
        if (read(lineage).isEmpty()) {
            session.update("DELETE FROM " + sqlName);
            session.update(
                    "INSERT INTO %s (id, format, lineage, marks) VALUES (1, ?, ?, '')".formatted(sqlName),
                    FORMAT,
                    lineage);
        }
        step.run();
        database.commit(Set.of());
        session.connection().setAutoCommit(true);
    }

    private boolean exists() {
        return !database.plain().columns(name).isEmpty();
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        if (row.getInt(1) != FORMAT) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read %s on the target: it has format %d. Use the release that wrote it."
                            .formatted(name, row.getInt(1)));
        }
        return new Entry(row.getLong(2), row.getLong(3), row.getLong(4));
    }
}
