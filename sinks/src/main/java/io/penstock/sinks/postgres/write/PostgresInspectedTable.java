package io.penstock.sinks.postgres.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.RowFitter;
import io.penstock.sinks.sql.table.SidePart;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/** The statements for one table of a Postgres target, and for its side tables in the schema {@code penstock}. */
public record PostgresInspectedTable(Session session, PostgresTable table, RowFitter fitter) implements InspectedTable {
    // A vacuum would keep the log's writer from dropping a copy table for a second.
    private static final String COPY_OPTIONS = "WITH (autovacuum_enabled = false, toast.autovacuum_enabled = false)";

    @Override
    public TablePlan plan() {
        return table.plan();
    }

    @Override
    public TableName name() {
        return PostgresTable.nameOf(plan());
    }

    @Override
    public boolean constrained() {
        return table.constrained();
    }

    @Override
    public boolean isPartitioned() {
        return table.partitioned();
    }

    @Override
    public Relation relation(TableName name, boolean constrained) {
        return new PostgresRelation(session, table, PostgresSql.quote(name), !constrained);
    }

    @Override
    public Staging staging(TableName base, TableName rows, TableName keys) {
        return new PostgresStaging(
                session, table, PostgresSql.quote(base), PostgresSql.quote(rows), PostgresSql.quote(keys));
    }

    @Override
    public void createSideTable(TableName name, SidePart part) throws SQLException {
        String relation = PostgresSql.quote(name);
        session.execute("CREATE TABLE %s %s AS SELECT %s FROM %s WITH NO DATA"
                        .formatted(
                                relation,
                                part == SidePart.COPY ? COPY_OPTIONS : "",
                                PostgresSql.names(part.holdsKeys() ? table.key() : table.written()),
                                table.sqlName())
                + (table.key().isEmpty()
                        ? ""
                        : "; ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(relation, PostgresSql.names(table.key()))));
    }

    @Override
    public void widenSideTable(TableName name, SidePart part) throws SQLException {
        Map<String, String> present =
                PostgresCatalog.attributes(
                                session, PostgresCatalog.findOid(session, name).orElseThrow())
                        .stream()
                        .map(PostgresCatalog.Attribute::column)
                        .collect(Collectors.toMap(Column::name, Column::type));
        String clauses = (part.holdsKeys() ? table.key() : table.written())
                .stream()
                        .filter(column -> !column.type().equals(present.get(column.name())))
                        .map(column -> (present.containsKey(column.name())
                                        ? "ALTER COLUMN %s TYPE %s%s"
                                        : "ADD COLUMN %s %s%s")
                                .formatted(
                                        PostgresSql.quote(column.name()), column.type(), PostgresSql.collate(column)))
                        .collect(joining(", "));
        if (!clauses.isEmpty()) {
            session.execute("ALTER TABLE %s %s".formatted(PostgresSql.quote(name), clauses));
        }
    }

    @Override
    public void fill(TableName name, int place, byte[] cell, boolean isFresh) throws SQLException {
        int index = table.places().indexOf(place);
        if (index < 0
                || (cell == Row.NULL && !isFresh && !table.written().get(index).nullable())) {
            return;
        }
        Column column = table.written().get(index);
        String value = cell == Row.NULL
                ? "NULL"
                : PostgresSql.literal(new String(table.conversions().at(place).toTarget(cell), UTF_8));
        session.execute((isFresh
                        ? "ALTER TABLE %1$s DROP COLUMN %2$s, ADD COLUMN %2$s %3$s%4$s DEFAULT %5$s; ALTER TABLE %1$s ALTER COLUMN %2$s DROP DEFAULT"
                        : "UPDATE %1$s SET %2$s = %5$s WHERE %2$s::text COLLATE pg_catalog.\"C\" IS DISTINCT FROM CAST(%5$s AS %3$s)::text")
                .formatted(
                        PostgresSql.quote(name),
                        PostgresSql.quote(column.name()),
                        column.type(),
                        PostgresSql.collate(column),
                        value));
    }

    @Override
    public void mergeCopy(TableName copy) throws SQLException {
        String wanted = PostgresSql.quote(copy);
        session.execute("DELETE FROM %s AS held WHERE NOT EXISTS (SELECT FROM %s AS wanted WHERE %s AND %s)"
                .formatted(table.sqlName(), wanted, sameKey(), table.sameRow("held", "wanted")));
        session.execute(insertMissing(name(), wanted));
    }

    @Override
    public TableName createTemporaryTable(String name) throws SQLException {
        TableName temporary = new TableName("pg_temp", name);
        createSideTable(temporary, SidePart.ROWS);
        return temporary;
    }

    @Override
    public String insertMissing(TableName into, String from) {
        return "INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s AS wanted WHERE NOT EXISTS (SELECT FROM %4$s AS held WHERE %5$s)"
                .formatted(
                        PostgresSql.quote(into), PostgresSql.names(table.written()), from, table.sqlName(), sameKey());
    }

    private String sameKey() {
        return plan().copyOnly() ? "false" : table.sameKey("held", "wanted");
    }
}
