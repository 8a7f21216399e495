package io.penstock.sources.postgres.admin;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sources.engine.common.ColumnChoice;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.postgres.filter.FilterAnalyzer;
import io.penstock.sources.postgres.table.ForeignStorage;
import io.penstock.sources.postgres.table.PostgresOrigins;
import io.penstock.sources.postgres.table.TableSql;
import io.penstock.sources.postgres.table.UserTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the tables that the user asked for into plans, one at a time. */
final class TablePlanner {
    private static final String NO_SUCH_OPERATOR = "42883";
    private static final String DESCRIBE = """
            SELECT c.oid, n.nspname, c.relname, row_security_active(c.oid),
                CASE WHEN c.relkind NOT IN ('r', 'p') THEN 'it is not a table. List the tables behind it.'
                     WHEN c.oid < 16384 THEN 'it is a system table. Leave it out.'
                     WHEN c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
                         THEN 'other tables inherit from it. List those instead.'
                     WHEN ? AND EXISTS (SELECT FROM pg_class WHERE (relpersistence <> 'p' OR relkind = 'f')
                                  AND oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid))))
                         THEN 'it or one of its partitions is unlogged or foreign, so its changes are not in the log. Make it a logged table, or use `copy-only: true`.'
                END,
                ARRAY(SELECT relid::oid::bigint FROM pg_partition_ancestors(c.oid) UNION SELECT c.oid::bigint)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ?::oid
            """;

    private static final String ALL_TABLES = """
            SELECT CASE WHEN n.nspname = ANY (?::text[]) AND NOT ? THEN quote_ident(c.relname) ELSE format('%I.%I', n.nspname, c.relname) END
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p') AND c.oid >= 16384 LIMIT 20000
            """;

    /** @param lineage the table and the partitioned tables above it */
    private record Found(
            long oid,
            TableName name,

            boolean rowSecurity,
            @Nullable String flaw,
            List<Long> lineage) {}

    private final Session session;
    private final PostgresTypes types;
    private final PostgresOrigins origins;
    private final FilterAnalyzer.Known functions = new FilterAnalyzer.Known();
    private final List<Found> planned = new ArrayList<>();

    TablePlanner(Session session) {
        this.session = session;
        this.types = new PostgresTypes(session);
        this.origins = new PostgresOrigins(session);
    }

    TablePlan plan(TableRequest request) throws SQLException {
        Found table = find(request.name(), !request.copyOnly());
        requireCapturable(table);
        String foreign = request.copyOnly()
                ? null
                : ForeignStorage.among(session, List.of(table.name())).get(table.name());
        if (foreign != null) {
            throw Refusals.unsupportedTable(
                    table.name(), foreign + ", so its changes are not in this server's log. Use `copy-only: true`.");
        }
        List<PostgresCatalog.Attribute> attributes = PostgresCatalog.attributes(session, table.oid());
        TableSchema keyless = new TableSchema(
                table.name(),
                attributes.stream().map(PostgresCatalog.Attribute::column).toList(),
                List.of());
        if (attributes.isEmpty()) {
            throw Refusals.unsupportedTable(table.name(), "it has no columns. Leave it out.");
        }
        Findings problems = new Findings();
        KeyChooser chooser = new KeyChooser(session, table.name(), table.oid(), attributes);
        KeyChooser.Key key = inspect(
                        table,
                        problems,
                        () ->
                                request.copyOnly()
                                        ? chooser.anyOrNone()
                                        : chooser.choose(keyless
                                                .columnsAt(
                                                        ColumnChoice.keyPlaces(keyless, request, TablePlanner::means))
                                                .stream()
                                                .map(Column::name)
                                                .toList()))
                .orElse(KeyChooser.Key.NONE);
        TableSchema schema = new TableSchema(table.name(), keyless.columns(), key.places());
        List<Integer> kept = inspect(table, problems, () -> {
                    List<Integer> places = ColumnChoice.keptPlaces(schema, request, TablePlanner::means);
                    requireSelect(table.name(), schema.columnsAt(places));
                    return places;
                })
                .orElse(List.of());
        // Without the grant, the filter would fail for the same reason.
        String where = problems.problems().stream().anyMatch(problem -> problem.code() == ErrorCode.MISSING_GRANT)
                ? null
                : request.where();
        Filter filter = where == null
                ? null
                : inspect(
                                table,
                                problems,
                                () -> SearchPath.ofRole(
                                        session,
                                        () -> new FilterAnalyzer(session, schema, attributes, functions)
                                                .analyze(where)))
                        .orElse(null);
        problems.throwAllProblems();
        Map<String, List<TypeDefinition>> definitions = new HashMap<>();
        for (int place : kept) {
            definitions.put(schema.columns().get(place).name(), types.of(attributes.get(place)));
        }
        TablePlan plan = new TablePlan(PostgresSql.DIALECT, schema, kept, filter, definitions)
                .forRequest(request)
                .withOrigins(origins.of(table.oid(), attributes));
        return key.enforced() ? plan : checked(plan.byNamedKey());
    }

    private <T> Optional<T> inspect(Found table, Findings problems, Session.Work<T> work) {
        return problems.find(() -> session.call("inspect " + table.name(), work));
    }

    static boolean means(String typed, String column) {
        return typed.equals(PostgresSql.quote(column))
                || typed.toLowerCase(Locale.ROOT).equals(column);
    }

    private TablePlan checked(TablePlan plan) {
        try {
            return SearchPath.ofRole(session, () -> {
                TableSql.namedKey(plan).requireUnique(session);
                return plan;
            });
        } catch (SQLException e) {
            throw PostgresErrors.is(e, NO_SUCH_OPERATOR)
                    ? Refusals.unusableKey(
                            plan.name(), "its key has a type whose values cannot be compared. Name other columns.")
                    : TableSql.failure(session, plan, "a row", e);
        }
    }

    private Found find(String name, boolean needsLog) throws SQLException {
        try {
            long oid = SearchPath.ofRole(
                    session,
                    () -> session.queryOne("SELECT pg_catalog.to_regclass(?::text)::oid", row -> row.getLong(1), name));
            Optional<Found> found = session.queryFirst(
                    DESCRIBE,
                    row -> new Found(
                            row.getLong(1),
                            new TableName(row.getString(2), row.getString(3)),
                            row.getBoolean(4),
                            row.getString(5),
                            List.of((Long[]) row.getArray(6).getArray())),
                    needsLog,
                    oid);
            if (found.isPresent()) {
                return found.get();
            }
        } catch (SQLException e) {
            if (PostgresErrors.is(e, PostgresErrors.INSUFFICIENT_PRIVILEGE)) {
                String schema = session.text("SELECT (parse_ident(?))[1]", name);
                throw missingGrant("its schema " + schema, name, "USAGE ON SCHEMA " + PostgresSql.quote(schema));
            } else if (PostgresErrors.isPassing(e)) {
                throw e;
            }
        }
        throw Refusals.unknownTable(
                name,
                session.endpoint(),
                session.texts(
                        ALL_TABLES,
                        SearchPath.ofRole(session, () -> UserTables.searchPath(session))
                                .toArray(String[]::new),
                        name.contains(".")));
    }

    private void requireCapturable(Found table) {
        if (table.flaw() != null) {
            throw Refusals.unsupportedTable(table.name(), table.flaw());
        }
        for (Found other : planned) {
            if (other.lineage().contains(table.oid()) || table.lineage().contains(other.oid())) {
                throw Refusals.listedTwice(other.name(), table.name());
            }
        }
        planned.add(table);
        if (table.rowSecurity()) {
            throw PenstockException.fixable(
                    ErrorCode.ROW_SECURITY,
                    "Cannot copy %s: row security can hide rows from the role %s."
                            .formatted(table.name(), session.endpoint().user()),
                    "ALTER ROLE %s BYPASSRLS;"
                            .formatted(PostgresSql.quote(session.endpoint().user())));
        }
    }

    void requireSelect(TableName table, List<Column> columns) throws SQLException {
        if (!session.holds(
                "SELECT bool_and(has_column_privilege(?::regclass::oid, name, 'SELECT')) FROM unnest(?::text[]) AS name",
                PostgresSql.quote(table),
                columns.stream().map(Column::name).toArray(String[]::new))) {
            throw missingGrant("its columns", table, "SELECT ON " + PostgresSql.quote(table));
        }
    }

    private PenstockException missingGrant(String what, Object table, String privilege) {
        String user = session.endpoint().user();
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot read %s on the source: the role %s has no access to %s.".formatted(table, user, what),
                "GRANT %s TO %s;".formatted(privilege, PostgresSql.quote(user)));
    }
}
