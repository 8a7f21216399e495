package io.penstock.sinks.sql.stamp;

import io.penstock.dialects.Session;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One pipeline's record of how each of its tables was stored on the target when it was last known to hold our rows. */
final class StampTable {
    private static final int FORMAT = 1;
    private static final String COLUMNS = """
            table_id bigint PRIMARY KEY,
            format integer NOT NULL,
            source_name %1$s NOT NULL,
            table_schema %1$s NOT NULL,
            table_name %1$s NOT NULL,
            stamp %1$s NOT NULL,
            holds_rows boolean NOT NULL
            """;

    /**
     * A row.
     *
     * @param source the table's name at the source
     * @param onTarget the table, or its copy table for as long as that has its rows
     * @param holdsRows kept only where a stamp does not show a TRUNCATE
     */
    record Entry(TableName source, TableName onTarget, String stamp, boolean holdsRows) {}

    private final Session session;
    private final OwnTable table;

    StampTable(TargetDatabase database) {

        this.session = database.session();
        this.table = new OwnTable(database, "stamps", FORMAT);
    }

    boolean exists() throws SQLException {
        return table.exists();
    }

    void createIfMissing() throws SQLException {
        table.createIfMissing(COLUMNS);
    }

    /** Returns the entries by their tables' names at the source. */
    Map<TableName, Entry> read() throws SQLException {
        return session.query(table.sql("SELECT * FROM %s"), this::toEntry).stream()
                .collect(Collectors.toMap(Entry::source, entry -> entry));
    }

    Optional<Entry> read(TableName source) throws SQLException {
        return session.queryFirst("SELECT * " + rowOf(source), this::toEntry);
    }

    String rowOf(TableName source) {
        return table.sql("FROM %s WHERE table_id = ") + source.id();
    }

    void write(Entry entry) throws SQLException {
        session.update(
                "DELETE " + rowOf(entry.source()) + "; " + table.sql("INSERT INTO %s VALUES (?, ?, ?, ?, ?, ?, ?)"),
                entry.source().id(),
                FORMAT,
                entry.source().toString(),
                entry.onTarget().schema(),
                entry.onTarget().name(),
                entry.stamp(),
                entry.holdsRows());
    }

    void setStamp(TableName source, String stamp) throws SQLException {
        session.update(table.sql("UPDATE %s SET stamp = ? WHERE table_id = ?"), stamp, source.id());
    }

    void setHoldsRows(TableName source, boolean holdsRows) throws SQLException {
        session.update(table.sql("UPDATE %s SET holds_rows = ? WHERE table_id = ?"), holdsRows, source.id());
    }

    void delete(TableName source) throws SQLException {
        session.update("DELETE " + rowOf(source));
    }

    void clear() throws SQLException {
        session.update(table.sql("DELETE FROM %s"));
    }

    void drop() throws SQLException {
        table.drop();
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        table.requireFormat(row);
        return new Entry(
                TableName.parse(row.getString("source_name")),
                new TableName(row.getString("table_schema"), row.getString("table_name")),
                row.getString("stamp"),
                row.getBoolean("holds_rows"));
    }
}
