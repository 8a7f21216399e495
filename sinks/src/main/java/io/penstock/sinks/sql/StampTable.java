package io.penstock.sinks.sql;

import io.penstock.dialects.Session;
import io.penstock.model.Digest;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One pipeline's record of how each of its tables was stored on the target when it was last known to hold our rows. */
final class StampTable {
    private static final int FORMAT = 1;
    private static final String CREATE = """
            CREATE TABLE %1$s (
                table_id bigint PRIMARY KEY,
                format integer NOT NULL,
                source_name %2$s NOT NULL,
                table_schema %2$s NOT NULL,
                table_name %2$s NOT NULL,
                stamp %2$s NOT NULL,
                holds_rows boolean NOT NULL) %3$s
            """;

    /**
     * A row.
     *
     * @param source the table's name at the source
     * @param onTarget the table, or its copy table for as long as that has its rows
     * @param holdsRows kept only where a stamp does not show a TRUNCATE
     */
    record Entry(TableName source, TableName onTarget, String stamp, boolean holdsRows) {}

    private final TargetDatabase database;
    private final Session session;
    private final TableName name;
    private final String sqlName;

    StampTable(TargetDatabase database) {
        this.database = database;
        this.session = database.session();
        this.name = database.ownTable(
                "stamps_" + Digest.hex(List.of(database.progress().pipeline())));
        this.sqlName = database.plain().quote(name);
    }

    /** Not so on a target that an earlier release claimed, until a job has run there. */
    boolean exists() {
        return !database.plain().columns(name).isEmpty();
    }

    void createIfMissing() throws SQLException {
        if (!exists()) {
            ProgressTable.Layout layout = database.progress().layout();
            session.execute(CREATE.formatted(sqlName, layout.textType(), layout.options()));
        }
    }

    /** By the table's id. */
    Map<Long, Entry> read() throws SQLException {
        return session.query("SELECT * FROM " + sqlName, this::toEntry).stream()
                .collect(Collectors.toMap(entry -> entry.source().id(), entry -> entry));
    }

    Optional<Entry> read(TableName source) throws SQLException {
        return session.queryFirst("SELECT * " + rowOf(source), this::toEntry);
    }

    String rowOf(TableName source) {
        return "FROM %s WHERE table_id = %d".formatted(sqlName, source.id());
    }

    void write(Entry entry) throws SQLException {
        session.update("DELETE " + rowOf(entry.source()));
        session.update(
                "INSERT INTO %s VALUES (?, ?, ?, ?, ?, ?, ?)".formatted(sqlName),
                entry.source().id(),
                FORMAT,
                entry.source().toString(),
                entry.onTarget().schema(),
                entry.onTarget().name(),
                entry.stamp(),
                entry.holdsRows());
    }

    void setStamp(TableName source, String stamp) throws SQLException {
        session.update("UPDATE %s SET stamp = ? WHERE table_id = ?".formatted(sqlName), stamp, source.id());
    }

    void setHoldsRows(TableName source, boolean holdsRows) throws SQLException {
        session.update("UPDATE %s SET holds_rows = ? WHERE table_id = ?".formatted(sqlName), holdsRows, source.id());
    }

    void delete(TableName source) throws SQLException {
        session.update("DELETE " + rowOf(source));
    }

    void clear() throws SQLException {
        session.update("DELETE FROM " + sqlName);
    }

    void drop() throws SQLException {
        if (exists()) {
            session.execute("DROP TABLE " + sqlName);
        }
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        if (row.getInt("format") != FORMAT) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read %s on the target: it has format %d. Use the release that wrote it."
                            .formatted(name, row.getInt("format")));
        }
        return new Entry(
                TableName.parse(row.getString("source_name")),
                new TableName(row.getString("table_schema"), row.getString("table_name")),
                row.getString("stamp"),
                row.getBoolean("holds_rows"));
    }
}
