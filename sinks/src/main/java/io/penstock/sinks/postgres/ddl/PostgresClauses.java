package io.penstock.sinks.postgres.ddl;

import static io.penstock.dialects.postgres.PostgresSql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.structure.TableClause;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.postgres.write.MovedNames;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.sql.database.ClauseEditor;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Partitions a new table, and has columns generated. Each column keeps the type that it has been given. */
record PostgresClauses(Session session, MovedNames names) implements ClauseEditor {

    private static final int FIRST_VERSION_WITH_VIRTUAL_COLUMNS = 18;

    @Override
    public void recreate(TablePlan table, List<TableClause> clauses) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (Attribute attribute : attributes(table).values()) {
            parts.add(definition(attribute.column(), clauses));
        }
        if (!table.output().key().isEmpty()) {
            parts.add("PRIMARY KEY (%s)"
                    .formatted(PostgresSql.names(table.output().keyColumns())));
        }
        session.execute("DROP TABLE %1$s; CREATE TABLE %1$s (%2$s)%3$s"
                .formatted(nameOf(table), String.join(", ", parts), clauseFor(null, clauses)));
    }

    @Override
    public List<String> outdated(TablePlan table) throws SQLException {
        List<Column> present =
                attributes(table).values().stream().map(Attribute::column).toList();
        List<String> outdated = new ArrayList<>();
        for (Column column : present) {
            Column.Generation generation = column.generation();
            if (generation != null
                    && (!generation.sql().equals(expressionOf(table, column.name()))
                            || !keepTypes(
                                    table,
                                    generation.inputs().stream()
                                            .map(present::get)
                                            .toList()))) {
                outdated.add(column.name());
            }
        }
        return outdated;
    }

    @Override
    public void release(TablePlan table, String column) throws SQLException {
        // A virtual column stores nothing, and the server makes none plain in a table with sub-partitions.
        boolean mustGo = requireNonNull(attributes(table).get(column)).virtual()
                || session.holds(
                        "SELECT EXISTS (SELECT FROM pg_partition_tree(to_regclass(?)) WHERE level > 1)", nameOf(table));
        String clause = mustGo ? "DROP COLUMN %s" : "ALTER COLUMN %s DROP EXPRESSION";
        session.execute("ALTER TABLE %s %s".formatted(nameOf(table), clause.formatted(quote(column))));
    }

    @Override
    public void setExpression(TablePlan table, String column) throws SQLException {
        session.execute("ALTER TABLE %s ALTER COLUMN %s SET EXPRESSION AS (%s)"
                .formatted(nameOf(table), quote(column), expressionOf(table, column)));
    }

    @Override
    public void addAgain(TablePlan table, List<String> columns, List<TableClause> clauses) throws SQLException {
        Map<String, Attribute> present = attributes(table);
        for (String column : columns) {
            session.execute("ALTER TABLE %s DROP COLUMN %s".formatted(nameOf(table), quote(column)));
        }
        for (String column : columns) {
            session.execute("ALTER TABLE %s ADD COLUMN %s"
                    .formatted(
                            nameOf(table),
                            definition(
                                    requireNonNull(present.get(column)).column().orNull(), clauses)));
        }
    }

    @Override
    public Map<String, Boolean> columns(TablePlan table) throws SQLException {
        Map<String, Boolean> columns = new LinkedHashMap<>();
        attributes(table)
                .forEach((name, attribute) ->
                        columns.put(name, attribute.column().generation() != null));
        return columns;
    }

    private String definition(Column column, List<TableClause> clauses) throws SQLException {
        return "%s %s%s%s%s"
                .formatted(
                        quote(column.name()),
                        column.type(),
                        PostgresSql.collate(column),
                        clauseFor(column.name(), clauses),
                        column.nullable() ? "" : " NOT NULL");
    }

    private String clauseFor(@Nullable String column, List<TableClause> clauses) throws SQLException {
        String sql = clauses.stream()
                .filter(clause -> Objects.equals(clause.generated(), column))
                .map(clause -> " " + names.in(clause.sql()))
                .collect(joining());
        return PostgresConnector.majorVersion(session) < FIRST_VERSION_WITH_VIRTUAL_COLUMNS
                ? sql.replaceFirst(" VIRTUAL$", " STORED")
                : sql;
    }

    private boolean keepTypes(TablePlan table, List<Column> present) {
        return present.stream()
                .allMatch(column -> sourceOf(table, column.name())
                        .filter(source -> names.in(source.type()).equals(column.type()))
                        .isPresent());
    }

    private Map<String, Attribute> attributes(TablePlan table) throws SQLException {
        Map<String, Attribute> byName = new LinkedHashMap<>();
        long oid = PostgresCatalog.findOid(session, PostgresTable.nameOf(table))
                .orElseThrow(() -> TargetRefusals.dropped(table));
        PostgresCatalog.attributes(session, oid)
                .forEach(attribute -> byName.put(attribute.column().name(), attribute));
        return byName;
    }

    private @Nullable String expressionOf(TablePlan table, String column) {
        return sourceOf(table, column)
                .map(Column::generation)
                .map(generation -> names.in(generation.sql()))
                .orElse(null);
    }

    private static Optional<Column> sourceOf(TablePlan table, String name) {
        return table.output().columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst();
    }

    private static String nameOf(TablePlan table) {
        return quote(PostgresTable.nameOf(table));
    }
}
