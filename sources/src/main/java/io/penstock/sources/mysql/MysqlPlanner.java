package io.penstock.sources.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlErrors;
import io.penstock.dialects.mysql.MysqlSql;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.Tokens;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.ColumnChoice;
import io.penstock.sources.engine.Refusals;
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
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("mysql", "sys", "information_schema", "performance_schema");

    private final Session session;
    private final Function<TableName, List<String>> shardingColumns;
    private final Set<TableName> planned = new HashSet<>();

    /** The sharding columns of a table become part of its key. */
    public MysqlPlanner(Session session, Function<TableName, List<String>> shardingColumns) {
        this.session = session;
        this.shardingColumns = shardingColumns;
    }

    static boolean isSystemTable(TableName table) {
        return SYSTEM_SCHEMAS.contains(table.schema());
    }

    public TablePlan plan(TableRequest request) throws SQLException {
        MysqlCatalog.Table found = find(request.name());
        TableName name = found.name().relativeTo(MysqlCatalog.database(session));
        requireCapturable(found, name);
        SourceTable table =
                SourceTable.read(session, name).orElseThrow(() -> Refusals.unusableKey(name, Refusals.NO_KEY));
        table = table.keyedAlsoBy(shardingPlaces(table.schema()));
        TableSchema schema = table.schema();
        requireKnownTypes(table);
        String where = request.where();
        return new TablePlan(
                        MysqlSql.DIALECT,
                        schema,
                        ColumnChoice.keptPlaces(
                                schema,
                                request,
                                (typed, column) -> typed.equalsIgnoreCase(column)
                                        || typed.equalsIgnoreCase(MysqlSql.quote(column))),
                        where == null ? null : new FilterAnalyzer(session, schema).analyze(where),
                        Map.of())
                .forRequest(request);
    }

    private List<Integer> shardingPlaces(TableSchema table) {
        return shardingColumns.apply(table.name()).stream()
                .map(name -> IntStream.range(0, table.columns().size())
                        .filter(place -> table.columns().get(place).name().equalsIgnoreCase(name)
                                && !table.columns().get(place).nullable())
                        .findFirst()
                        .orElseThrow(() -> Refusals.unusableKey(
                                table.name(),
                                "its sharding column %s is part of its key here, and so must exist and be NOT NULL."
                                        .formatted(name))))
                .toList();
    }

    /** What does not read as a name in SQL, such as one with a hyphen, is taken as it stands. */
    private MysqlCatalog.Table find(String typed) throws SQLException {
        Tokens tokens = Tokens.of(typed, true, true);
        TableName name = tokens.size() == tokens.tableNameSize() && tokens.at(0).isName()
                ? tokens.tableName("")
                : new TableName("", typed);
        Optional<MysqlCatalog.Table> found = MysqlCatalog.find(session, name);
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

    private void requireCapturable(MysqlCatalog.Table table, TableName name) {
        if (isSystemTable(table.name())) {
            throw Refusals.unsupportedTable(name, "it is a system table. Leave it out.");
        } else if (table.type().equals("SYSTEM VERSIONED")) {
            throw Refusals.unsupportedTable(
                    name,
                    "it is system-versioned, so its binlog mixes history with rows. Leave it out, or drop its versioning.");
        } else if (!table.isPlain()) {
            throw Refusals.unsupportedTable(name, "it is not a table. List the tables behind it.");
        } else if (!table.isInnoDb()) {
            throw PenstockException.fixable(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "Cannot follow %s: its engine is %s, and only InnoDB's snapshots are known to agree with the binlog."
                            .formatted(name, table.engine()),
                    "ALTER TABLE %s ENGINE = InnoDB;".formatted(MysqlSql.quote(table.name())));
        } else if (!planned.add(name)) {
            throw Refusals.listedTwice(name, name);
        }
    }

    private static void requireKnownTypes(SourceTable table) {
        TableSchema schema = table.schema();
        for (Column column : schema.columns()) {
            if (MysqlType.of(column).family() == Family.UNKNOWN) {
                throw Refusals.unsupportedTable(
                        schema.name(),
                        "its column %s is %s, which cannot be read from the binlog. Change its type, or rebuild a table from an old server with ALTER TABLE … FORCE."
                                .formatted(column.name(), column.type()));
            }
        }
        for (int place : schema.key()) {
            Column column = schema.columns().get(place);
            if (MysqlType.of(column).hasDoubtfulLabels()
                    || table.attributes().get(place).virtual()) {
                throw Refusals.unusableKey(
                        schema.name(),
                        "the binlog does not tell the value of its key column %s, which is virtual or has labels that the catalog hides. Give it another key."
                                .formatted(column.name()));
            }
        }
    }
}
