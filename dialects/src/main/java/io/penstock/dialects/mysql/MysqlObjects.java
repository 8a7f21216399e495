package io.penstock.dialects.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.dialects.plain.SchemaObject;
import io.penstock.dialects.plain.SchemaObject.Kind;
import io.penstock.model.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists, for a cutover, the objects of the databases that have some tables. It shares no query with what creates them on a target, and so is a check on that. */
final class MysqlObjects {
    // Each query gives a kind, a database, a name, a table and a definition.
    private static final List<String> QUERIES = List.of(
            "SELECT routine_type, routine_schema, routine_name, '', routine_definition FROM information_schema.routines"
                    + " WHERE routine_schema IN (%s) AND routine_type IN ('FUNCTION', 'PROCEDURE')",
            "SELECT 'VIEW', table_schema, table_name, '', view_definition FROM information_schema.views WHERE table_schema IN (%s)",
            "SELECT 'SEQUENCE', table_schema, table_name, '', '' FROM information_schema.tables WHERE table_schema IN (%s) AND table_type = 'SEQUENCE'",
            "SELECT 'EVENT', event_schema, event_name, '', event_definition FROM information_schema.events WHERE event_schema IN (%s)",
            "SELECT DISTINCT 'PARTITIONING', table_schema, '', table_name, concat_ws(' ', partition_method, partition_expression)"
                    + " FROM information_schema.partitions WHERE table_schema IN (%s) AND partition_name IS NOT NULL",
            "SELECT DISTINCT 'PARTITION', table_schema, partition_name, table_name, partition_description"
                    + " FROM information_schema.partitions WHERE table_schema IN (%s) AND partition_name IS NOT NULL",
            "SELECT 'TRIGGER', trigger_schema, trigger_name, event_object_table, action_statement, concat(action_timing, ' ', event_manipulation)"
                    + " FROM information_schema.triggers WHERE trigger_schema IN (%s)");
    private static final String TABLES =
            "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema IN (%s) AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";
    private static final String DRAWS =
            "SELECT column_default FROM information_schema.columns WHERE table_schema IN (%s) AND instr(column_default, 'nextval(')";

    private final Session session;
    private final List<TableName> tables;
    private final String database;

    MysqlObjects(Session session, List<TableName> tables) throws SQLException {
        this.session = session;
        this.tables = tables;
        this.database = MysqlCatalog.database(session);
    }

    List<SchemaObject> list() throws SQLException {
        List<SchemaObject> all = new ArrayList<>();
        for (String query : QUERIES) {
            all.addAll(ask(query, this::toObject));
        }
        Set<TableName> unneeded = new HashSet<>(ask(TABLES, row -> nameOf(row.getString(1), row.getString(2))));
        tables.forEach(unneeded::remove);
        // A view of another table is not needed, and nor is a view of that view.
        for (int before = -1; before < unneeded.size(); ) {
            before = unneeded.size();
            all.stream()
                    .filter(object -> object.kind() == Kind.VIEW
                            && namesIn(object.definition()).anyMatch(unneeded::contains))
                    .forEach(view -> unneeded.add(view.name()));
        }
        // A sequence that a column draws on is compared as that column's counter.
        ask(DRAWS, row -> row.getString(1)).stream().flatMap(this::namesIn).forEach(unneeded::add);
        return all.stream()
                .filter(object -> object.table() == null || tables.contains(object.table()))
                .map(object -> (object.kind() == Kind.VIEW || object.kind() == Kind.SEQUENCE)
                                && unneeded.contains(object.name())
                        ? new SchemaObject(
                                object.kind(), object.name(), null, "", List.of(), object.definition(), null, false)
                        : object)
                .sorted(Comparator.comparing(SchemaObject::label))
                .toList();
    }

    /** The catalog hides, without a word, what the account has no privilege on. */
    List<String> grantsToSeeAll() throws SQLException {
        Grants grants = Grants.of(session);
        List<String> statements = new ArrayList<>();
        for (String schema : schemas()) {
            TableName all = new TableName(schema, "*");
            List<String> lacking = new ArrayList<>();
            Stream.of("SHOW VIEW", "TRIGGER", "EVENT")
                    .filter(privilege -> !grants.has(privilege, all))
                    .forEach(lacking::add);
            if (!grants.has("EXECUTE", all) && !grants.hasGlobal("SHOW_ROUTINE") && !grants.hasGlobal("SELECT")) {
                lacking.add("EXECUTE");
            }
            if (!lacking.isEmpty()) {
                statements.add(grants.sqlFor(String.join(", ", lacking), all));
            }
        }
        return statements;
    }

    private SchemaObject toObject(ResultSet row) throws SQLException {
        Kind kind = Kind.valueOf(row.getString(1));
        boolean isPart = !row.getString(4).isEmpty();
        return new SchemaObject(
                kind,
                isPart ? new TableName("", row.getString(3)) : nameOf(row.getString(2), row.getString(3)),
                isPart ? nameOf(row.getString(2), row.getString(4)) : null,
                kind == Kind.TRIGGER ? row.getString(6) : "",
                List.of(),
                Objects.requireNonNullElse(row.getString(5), ""),
                null,
                true);
    }

    /** The server prints each table with its database. */
    private Stream<TableName> namesIn(String sql) {
        Tokens tokens = Tokens.of(sql);
        return IntStream.range(0, tokens.size())
                .filter(at -> tokens.at(at).is("."))
                .mapToObj(
                        at -> nameOf(tokens.at(at - 1).text(), tokens.at(at + 1).text()));
    }

    private TableName nameOf(String schema, String name) {
        return new TableName(schema, name).relativeTo(database);
    }

    private List<String> schemas() {
        return tables.stream().map(TableName::schema).distinct().toList();
    }

    private <T> List<T> ask(String query, Session.RowMapper<T> mapper) throws SQLException {
        String list = schemas().stream()
                .map(schema -> schema.isEmpty() ? "database()" : MysqlSql.string(schema))
                .collect(joining(", "));
        return tables.isEmpty() ? List.of() : session.queryAsIs(query.formatted(list), mapper);
    }
}
