package io.penstock.sinks.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.sinks.mysql.MysqlTable.Written;
import io.penstock.sinks.sql.Relation;
import io.penstock.sinks.sql.Staging;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Staging tables in the target's own database. */
final class MysqlStaging implements Staging {
    private final Session session;
    private final MysqlTable table;
    private final TableName rowsName;
    private final String held;
    private final String rows;
    private final String keys;
    private final MysqlWriter writer;

    MysqlStaging(Session session, String pipeline, MysqlTable table) {
        this.session = session;
        this.table = table;
        this.rowsName = new TableName(
                "", MysqlTarget.PREFIX + Staging.name(pipeline, table.plan().name(), "rows"));
        this.held = MysqlSql.quote(MysqlTable.nameOf(table.plan()));
        this.rows = MysqlSql.quote(rowsName);
        this.keys = MysqlSql.quote(
                MysqlTarget.PREFIX + Staging.name(pipeline, table.plan().name(), "keys"));
        this.writer = new MysqlWriter(session, table, rows);
    }

    static void dropAll(Session session, String pipeline) throws SQLException {
        for (String name : session.texts(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND locate(?, table_name) = 1",
                MysqlTarget.PREFIX + Staging.prefix(pipeline))) {
            session.execute("DROP TABLE " + MysqlSql.quote(name));
        }
    }

    /** The one that {@link #exists} looks for goes first. Without either, nothing is committed. */
    static void drop(Session session, String pipeline, TableName table) throws SQLException {
        for (String part : List.of("rows", "keys")) {
            TableName name = new TableName("", MysqlTarget.PREFIX + Staging.name(pipeline, table, part));
            if (MysqlCatalog.find(session, name).isPresent()) {
                session.execute("DROP TABLE " + MysqlSql.quote(name));
            }
        }
    }

    boolean exists() throws SQLException {
        return MysqlCatalog.find(session, rowsName).isPresent();
    }

    /** Each statement commits, so the one that {@link #exists} looks for is made last. */
    void createIfMissing(ColumnMapper mapper) throws SQLException {
        if (!exists()) {
            String key = mapper.keyParts(
                    table.key().stream().map(column -> column.column().name()).toList(),
                    table.key().stream().map(Written::type).toList());
            create(keys, table.key(), key);
            create(rows, table.written(), key);
        }
    }

    void addMissingColumns() throws SQLException {
        List<String> present = MysqlTable.columnNames(session, rowsName);
        for (Written column : present.isEmpty() ? List.<Written>of() : table.written()) {
            if (!present.contains(column.column().name())) {
                session.execute("ALTER TABLE %s ADD COLUMN %s".formatted(rows, definition(column)));
            }
        }
    }

    @Override
    public Relation rows() {
        return writer;
    }

    @Override
    public void takeIn(List<RowKey> wanted) throws SQLException {
        writer.executeForKeys(
                "INSERT INTO %s (%s) SELECT %s FROM %s AS held WHERE NOT EXISTS (SELECT 1 FROM %s AS touched WHERE %s) AND (%s) IN ("
                        .formatted(
                                rows,
                                MysqlTable.names(table.written()),
                                of("held", table.written()),
                                held,
                                keys,
                                table.sameKey("touched", "held"),
                                of("held", table.key())),
                wanted,
                ")" + keepExisting(rows));
    }

    @Override
    public void touch(List<RowKey> touched) throws SQLException {
        writer.executeForKeys(
                "INSERT INTO %1$s SELECT %2$s FROM %3$s AS held WHERE (%2$s) IN ("
                        .formatted(keys, of("held", table.key()), held),
                touched,
                ")" + keepExisting(keys));
    }

    @Override
    public void touchAll() throws SQLException {
        session.execute("INSERT INTO %s SELECT %s FROM %s".formatted(keys, MysqlTable.names(table.key()), held));
    }

    @Override
    public void merge() throws SQLException {
        session.execute(
                "DELETE wanted, touched FROM %s AS wanted STRAIGHT_JOIN %s AS held ON %s AND %s LEFT JOIN %s AS touched ON %s"
                        .formatted(
                                rows,
                                held,
                                table.sameKey("held", "wanted"),
                                table.written().stream()
                                        .map(MysqlStaging::sameCell)
                                        .collect(joining(" AND ")),
                                keys,
                                table.sameKey("touched", "wanted")));
        for (String staged : List.of(keys, rows)) {
            session.execute("DELETE held FROM %s AS wanted STRAIGHT_JOIN %s AS held ON %s"
                    .formatted(staged, held, table.sameKey("held", "wanted")));
        }
        session.execute("INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s; DELETE FROM %3$s; DELETE FROM %4$s"
                .formatted(held, MysqlTable.names(table.written()), rows, keys));
    }

    /** A collation holds different texts equal, and a float's text leaves digits out. */
    private static String sameCell(Written column) {
        boolean approximate = Set.of(MysqlType.Family.FLOAT, MysqlType.Family.DOUBLE)
                .contains(column.type().family());
        return ((approximate ? "held.%1$s <=> wanted.%1$s AND " : "")
                        + "CAST(held.%1$s AS BINARY) <=> CAST(wanted.%1$s AS BINARY)")
                .formatted(column.name());
    }

    /** The key is a staging table's only index, so no other row can be meant. */
    private String keepExisting(String staged) {
        return " ON DUPLICATE KEY UPDATE %1$s.%2$s = %1$s.%2$s"
                .formatted(staged, table.key().get(0).name());
    }

    private static String of(String relation, List<Written> columns) {
        return columns.stream().map(column -> relation + "." + column.name()).collect(joining(", "));
    }

    /** Labels that the catalog does not show exactly are kept as text. */
    private String definition(Written column) {
        return "%s %s%s %s"
                .formatted(
                        column.name(),
                        column.type().hasDoubtfulLabels()
                                ? "longtext"
                                : column.column().type(),
                        column.type().collationClause(),
                        table.key().contains(column) ? "NOT NULL" : "NULL");
    }

    private void create(String relation, List<Written> columns, String key) throws SQLException {
        String definitions = columns.stream().map(this::definition).collect(joining(", "));
        session.execute("CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY (%s)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC"
                .formatted(relation, definitions, key));
    }
}
