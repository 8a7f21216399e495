package io.penstock.sources.mysql.shared.plan;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.CatalogPass;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.common.ColumnChoice;
import io.penstock.sources.engine.common.Refusals;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.query.TableQuery;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Turns the tables that the user asked for into plans, one at a time. */
public final class MysqlPlanner {
    private static final String ALL_TABLES = """
            SELECT if(table_schema = database(), table_name, concat(table_schema, '.', table_name))
            FROM information_schema.tables WHERE table_type = 'BASE TABLE' AND (table_schema = database() OR ?) LIMIT 20000
            """;

    private final Session session;
    private final String database;
    private final CatalogPass catalog;
    private final Function<TableName, List<String>> shardingColumns;
    private final Set<TableName> planned = new HashSet<>();

    /** The requests are those that it will be asked to plan. The sharding columns of a table become part of its key. */
    public MysqlPlanner(
            Session session, List<TableRequest> requests, Function<TableName, List<String>> shardingColumns) {
        this.session = session;
        this.database = session.call("identify the database", () -> MysqlCatalog.database(session));
        this.catalog = new CatalogPass(
                session,
                requests.stream()
                        .map(request -> nameOf(request.name()).relativeTo(database))
                        .toList());
        this.shardingColumns = shardingColumns;
    }

    public static boolean isSystemTable(TableName table) {
        return MysqlCatalog.SYSTEM_DATABASES.contains(table.schema());
    }

    public TablePlan plan(TableRequest request) throws SQLException {
        MysqlCatalog.Table found = find(request.name());
        TableName name = found.name().relativeTo(database);
        requireCapturable(found, name, request.copyOnly());
        SourceTable read = SourceTable.read(catalog, name);
        requireKnownTypes(read.schema());
        Findings problems = new Findings();
        TableSchema schema =
                problems.find(() -> keyed(read, request)).orElse(read).schema();
        List<Integer> kept = problems.find(() -> ColumnChoice.keptPlaces(schema, request, MysqlPlanner::means))
                .orElse(List.of());
        String where = request.where();
        Filter filter = where == null
                ? null
                : problems.find(() -> session.call(
                                "inspect " + name, () -> new FilterAnalyzer(session, schema).analyze(where)))
                        .orElse(null);
        problems.throwAllProblems();
        TablePlan plan = new TablePlan(MysqlSql.DIALECT, schema, kept, filter, Map.of()).forRequest(request);
        return request.copyOnly() || !read.schema().key().isEmpty() ? plan : checked(plan.byNamedKey());
    }

    static boolean means(String typed, String column) {
        return typed.equalsIgnoreCase(column) || typed.equalsIgnoreCase(MysqlSql.quote(column));
    }

    /** Every row image holds the table's own key; or all of the old row, if it has none. */
    private SourceTable keyed(SourceTable table, TableRequest request) {
        TableSchema schema = table.schema();
        List<String> sharding = shardingColumns.apply(schema.name());
        List<Integer> named = ColumnChoice.keyPlaces(schema, request, MysqlPlanner::means);
        if (schema.key().isEmpty() && named.isEmpty()) {
            if (request.copyOnly()) {
                return table;
            }
            throw Refusals.unusableKey(schema.name(), Refusals.NO_KEY);
        } else if (!schema.key().isEmpty()
                && !named.isEmpty()
                && !Set.copyOf(named).equals(Set.copyOf(schema.key()))) {
            throw Refusals.unusableKey(
                    schema.name(),
                    "it has the key (%s), and a minimal row image holds no other. Remove `key` from its entry."
                            .formatted(schema.keyColumns().stream()
                                    .map(Column::name)
                                    .collect(joining(", "))));
        }
        SourceTable keyed = table.keyedAlsoBy(named).keyedAlsoBy(shardingPlaces(schema, sharding));
        if (!request.copyOnly()) {
            requireLoggedKey(keyed);
        }
        return keyed;
    }

    /** A named key is watched for NULL anyway. */
    private static List<Integer> shardingPlaces(TableSchema table, List<String> sharding) {
        return sharding.stream()
                .map(name -> IntStream.range(0, table.columns().size())
                        .filter(place -> table.columns().get(place).name().equalsIgnoreCase(name)
                                && (table.key().isEmpty()
                                        || !table.columns().get(place).nullable()))
                        .findFirst()
                        .orElseThrow(() -> Refusals.unusableKey(
                                table.name(),
                                "its sharding column %s is part of its key here, and so must exist and be NOT NULL."
                                        .formatted(name))))
                .toList();
    }

    private TablePlan checked(TablePlan plan) {
        try {
            TableQuery.namedKey(plan).requireUnique(session);
            return plan;
        } catch (SQLException e) {
            throw TableQuery.failure(session, plan, "a row", e);
        }
    }

    /** What does not read as a name in SQL, such as one with a hyphen, is taken as it stands. */
    public static TableName nameOf(String typed) {
        Tokens tokens = Tokens.of(typed, true, true);
        return tokens.size() == tokens.tableNameSize() && tokens.at(0).isName()
                ? tokens.tableName("")
                : new TableName("", typed);
    }

    private MysqlCatalog.Table find(String typed) throws SQLException {
        TableName name = nameOf(typed);
        Optional<MysqlCatalog.Table> found = catalog.find(name.relativeTo(database));
        if (found.isPresent()) {
            requireReadable(name);
            return found.get();
        }
        // The catalog hides what the account may not read.
        if (!Grants.of(session).has("SELECT", name)) {
            throw missingSelect(name);
        }
        throw Refusals.unknownTable(typed, session.endpoint(), session.texts(ALL_TABLES, !name.isInDefaultSchema()));
    }

    /** A grant on some columns would hide the others, by which the binlog counts. */
    private void requireReadable(TableName table) throws SQLException {
        try {
            session.execute("SELECT * FROM %s LIMIT 0".formatted(MysqlSql.quote(table)));
        } catch (SQLException e) {
            if (MysqlErrors.isDenied(e)) {
                throw missingSelect(table);
            }
            throw e;
        }
    }

    private PenstockException missingSelect(TableName table) throws SQLException {
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot read %s on the source: it does not exist, or the account %s may not read all of it."
                        .formatted(table, session.endpoint().user()),
                Grants.of(session).sqlFor("SELECT", table));
    }

    private void requireCapturable(MysqlCatalog.Table table, TableName name, boolean copyOnly) {
        if (isSystemTable(table.name())) {
            throw Refusals.unsupportedTable(name, "it is a system table. Leave it out.");
        } else if (table.type().equals("SYSTEM VERSIONED")) {
            throw Refusals.unsupportedTable(
                    name,
                    "it is system-versioned, so its binlog mixes history with rows. Leave it out, or drop its versioning.");
        } else if (!table.isPlain()) {
            throw Refusals.unsupportedTable(name, "it is not a table. List the tables behind it.");
        } else if (!table.isInnoDb() && !copyOnly) {
            throw PenstockException.fixable(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "Cannot follow %s: its engine is %s, and only InnoDB's snapshots are known to agree with the binlog. Change it, or use `copy-only: true`."
                            .formatted(name, table.engine()),
                    "ALTER TABLE %s ENGINE = InnoDB;".formatted(MysqlSql.quote(table.name())));
        } else if (!planned.add(name)) {
            throw Refusals.listedTwice(name, name);
        }
    }

    private static void requireKnownTypes(TableSchema schema) {
        for (Column column : schema.columns()) {
            if (MysqlType.of(column).family() == Family.UNKNOWN) {
                throw Refusals.unsupportedTable(
                        schema.name(),
                        "its column %s is %s, which cannot be read from the binlog. Change its type, or if the table comes from an old server, rebuild it with: ALTER TABLE %s FORCE;"
                                .formatted(column.name(), column.type(), MysqlSql.quote(schema.name())));
            }
        }
    }

    private static void requireLoggedKey(SourceTable table) {
        TableSchema schema = table.schema();
        for (int place : schema.key()) {
            Column column = schema.columns().get(place);
            if (Set.of(Family.JSON, Family.GEOMETRY)
                    .contains(MysqlType.of(column).family())) {
                throw Refusals.unusableKey(
                        schema.name(), "its key has a type whose values cannot be compared. Name other columns.");
            } else if (MysqlType.of(column).hasDoubtfulLabels()
                    || table.attributes().get(place).virtual()) {
                throw Refusals.unusableKey(
                        schema.name(),
                        "the binlog does not tell the value of its key column %s, which is virtual or has labels that the catalog hides. Give it another key."
                                .formatted(column.name()));
            }
        }
    }
}
