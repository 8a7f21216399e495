package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import io.penstock.sinks.sql.table.InspectedTable;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.RowFitter;
import io.penstock.sinks.sql.table.SidePart;
import io.penstock.sinks.sql.table.Staging;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The statements for one table of a MySQL target, and for its side tables in the target's own database. */
public record MysqlInspectedTable(Session session, ColumnMapper mapper, MysqlTable table, RowFitter fitter)
        implements InspectedTable {
    @Override
    public TablePlan plan() {
        return table.plan();
    }

    @Override
    public TableName name() {
        return MysqlTable.nameOf(plan());
    }

    @Override
    public boolean constrained() {
        return table.constrained();
    }

    @Override
    public Relation relation(TableName name, boolean constrained) {
        return new MysqlRelation(session, table, MysqlSql.quote(name));
    }

    @Override
    public Staging staging(TableName base, TableName rows, TableName keys) {
        return new MysqlStaging(session, table, MysqlSql.quote(base), MysqlSql.quote(rows), MysqlSql.quote(keys));
    }

    @Override
    public void createSideTable(TableName name, SidePart part) throws SQLException {
        create("TABLE", name, part);
    }

    @Override
    public TableName createTemporaryTable(String name) throws SQLException {
        TableName temporary = new TableName(name().schema(), name);
        create("TEMPORARY TABLE", temporary, SidePart.ROWS);
        return temporary;
    }

    private void create(String kind, TableName name, SidePart part) throws SQLException {
        List<String> parts = new ArrayList<>();
        (part.holdsKeys() ? table.key() : table.written()).forEach(column -> parts.add(definition(column)));
        if (!table.key().isEmpty()) {
            parts.add("PRIMARY KEY (%s)"
                    .formatted(mapper.keyParts(
                            table.key().stream()
                                    .map(column -> column.column().name())
                                    .toList(),
                            table.key().stream().map(Written::type).toList())));
        }
        session.execute("CREATE %s %s (%s) ENGINE = InnoDB ROW_FORMAT = DYNAMIC"
                .formatted(kind, MysqlSql.quote(name), String.join(", ", parts)));
    }

    @Override
    public void widenSideTable(TableName name, SidePart part) throws SQLException {
        Map<String, String> present = MysqlCatalog.attributes(session, name).stream()
                .map(MysqlCatalog.Attribute::column)
                .collect(Collectors.toMap(Column::name, Column::type));
        // Older columns can have given way to the new ones.
        String clauses = (part.holdsKeys() ? table.key() : table.written())
                .stream()
                        .filter(column -> !typeOf(column)
                                .equals(present.get(column.column().name())))
                        .map(column ->
                                (present.containsKey(column.column().name()) ? "MODIFY " : "ADD ") + definition(column))
                        .collect(joining(", "));
        if (!clauses.isEmpty()) {
            session.execute("ALTER TABLE %s %s".formatted(MysqlSql.quote(name), clauses));
        }
    }

    @Override
    public void fill(TableName name, int place, byte[] cell, boolean isFresh) throws SQLException {
        new ColumnFiller(session, table, name).fill(place, cell, isFresh);
    }

    /** An outer join would not do: IS NULL holds of a zero date too. */
    @Override
    public void mergeCopy(TableName copy) throws SQLException {
        String held = MysqlSql.quote(name());
        String wanted = MysqlSql.quote(copy);
        session.execute("DELETE held FROM %s AS held WHERE NOT EXISTS (SELECT 1 FROM %s AS wanted WHERE %s AND %s)"
                .formatted(held, wanted, sameKey(), table.sameRow("held", "wanted")));
        session.execute(insertMissing(name(), wanted));
    }

    @Override
    public String insertMissing(TableName into, String from) {
        return "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s AS wanted WHERE NOT EXISTS (SELECT 1 FROM %4$s AS held WHERE %5$s)"
                .formatted(
                        MysqlSql.quote(into),
                        MysqlTable.names(table.written()),
                        from,
                        MysqlSql.quote(name()),
                        sameKey());
    }

    private String sameKey() {
        return plan().copyOnly() ? "false" : table.sameKey("held", "wanted");
    }

    private String definition(Written column) {
        return "%s %s%s %s"
                .formatted(
                        column.name(),
                        typeOf(column),
                        column.exactCollation() == null ? column.type().collationClause() : column.exactly(),
                        table.key().contains(column) ? "NOT NULL" : "NULL");
    }

    /** Labels that the catalog does not show exactly are kept as text. */
    private static String typeOf(Written column) {
        return column.type().hasDoubtfulLabels() ? "longtext" : column.column().type();
    }
}
