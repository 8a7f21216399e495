package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what the account can see of tables. It needs no privilege but SELECT on them. */
public final class MysqlCatalog {
    public static final Set<String> SYSTEM_DATABASES =
            Set.of("mysql", "sys", "information_schema", "performance_schema");

    private static final String DATABASE =
            "SELECT schema_name FROM information_schema.schemata WHERE schema_name = database()";
    static final CatalogQuery<Table> TABLE = new CatalogQuery<>(
            "SELECT table_schema, table_name, table_type, engine, table_rows, avg_row_length FROM information_schema.tables WHERE %s",
            row -> new Table(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    Objects.toString(row.getString(4), ""),
                    row.getLong(5),
                    row.getLong(6)));
    static final CatalogQuery<Attribute> COLUMNS = new CatalogQuery<>("""
            SELECT column_name, column_type, collation_name, is_nullable = 'YES', extra, generation_expression, column_default IS NOT NULL, table_name
            FROM information_schema.columns WHERE %s ORDER BY ordinal_position""", MysqlCatalog::toAttribute);
    static final CatalogQuery<IndexPart> UNIQUE_INDEXES = new CatalogQuery<>("""
            SELECT index_name, column_name, table_name FROM information_schema.statistics
            WHERE %s AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index""", MysqlCatalog::toIndexPart);

    /**
     * A table or a view.
     *
     * @param name as the catalog spells it, with its database
     * @param rows a guess
     */
    public record Table(TableName name, String type, String engine, long rows, long bytesPerRow) {
        public boolean isPlain() {
            return type.equals("BASE TABLE");
        }

        public boolean isInnoDb() {
            return engine.equalsIgnoreCase("InnoDB");
        }
    }

    /**
     * A column, and what the catalog says beside it.
     *
     * @param virtual generated when read, and never stored
     * @param filledIn whether an insert may leave it out
     */
    public record Attribute(Column column, boolean virtual, boolean filledIn) {}

    /**
     * A unique index.
     *
     * @param columns empty text stands for an expression
     */
    public record UniqueIndex(String name, List<String> columns) {}

    record IndexPart(String index, String column) {}

    private MysqlCatalog() {}

    public static Optional<Table> find(Session session, TableName table) throws SQLException {
        return TABLE.of(session, table).stream().findFirst();
    }

    public static List<Attribute> attributes(Session session, TableName table) throws SQLException {
        return COLUMNS.of(session, table);
    }

    /** Takes a type and a collation as the catalog spells them. */
    public static Column column(
            String name,
            String type,
            @Nullable String collation,
            boolean nullable,
            boolean invisible,
            Column.@Nullable Generation generation) {
        MysqlType parsed = MysqlType.parse(type, collation);
        return new Column(
                name,
                kindOf(parsed),
                type,
                parsed.collation(),
                MysqlPortableTypes.of(parsed),
                nullable,
                invisible,
                generation);
    }

    /** Returns the collation of a new column which names no character set, or empty if there is no such table. */
    public static Optional<String> collation(Session session, TableName table) throws SQLException {
        return new CatalogQuery<>(
                        "SELECT table_collation, table_name FROM information_schema.tables WHERE %s AND table_collation IS NOT NULL",
                        row -> row.getString(1))
                .of(session, table).stream().findFirst();
    }

    /** Returns the columns of the primary key; without one, of the unique key that the server uses in its place. */
    public static List<String> identifyingColumns(Session session, TableName table) throws SQLException {
        return new CatalogQuery<>(
                        "SELECT column_name, table_name FROM information_schema.columns WHERE %s AND column_key = 'PRI'",
                        row -> row.getString(1))
                .of(session, table);
    }

    /** The primary key comes first. */
    public static List<UniqueIndex> uniqueIndexes(Session session, TableName table) throws SQLException {
        return toIndexes(UNIQUE_INDEXES.of(session, table));
    }

    static List<UniqueIndex> toIndexes(List<IndexPart> parts) {
        return parts.stream()
                .collect(Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(index -> new UniqueIndex(
                        index.get(0).index(),
                        index.stream().map(IndexPart::column).toList()))
                .toList();
    }

    /** Without the TRIGGER privilege on it, the table seems to have none. */
    public static List<String> triggers(Session session, TableName table) throws SQLException {
        return session.texts(
                "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = coalesce(?, database()) AND event_object_table = ?",
                table.isInDefaultSchema() ? null : table.schema(),
                table.name());
    }

    /** Returns the columns, indexes and constraints of the table's CREATE statement. Only that shows foreign keys to a reader on every server. */
    public static List<Tokens> definition(Session session, TableName table) throws SQLException {
        return Tokens.of(createStatement(session, table))
                .withoutCodeCommentMarks()
                .bracketed()
                .split(",");
    }

    public static String createStatement(Session session, TableName table) throws SQLException {
        return session.queryAsIs("SHOW CREATE TABLE " + MysqlSql.quote(table), row -> row.getString(2))
                .get(0);
    }

    /** Returns the session's database, as the catalog spells it. Through vtgate, that is not the name in the URL. */
    public static String database(Session session) throws SQLException {
        return session.text(DATABASE);
    }

    public static Instant clock(Session session) throws SQLException {
        return Instant.ofEpochMilli(
                session.queryOne("SELECT floor(unix_timestamp(now(3)) * 1000)", row -> row.getLong(1)));
    }

    /** Returns whether names of tables and databases that differ only in case are the same. */
    public static boolean foldsNames(Session session) throws SQLException {
        return !session.fixedText("SELECT @@lower_case_table_names").equals("0");
    }

    /** The text is the same for two sessions only if the names are of one table of one running server. */
    public static String identity(Session session, TableName table) throws SQLException {
        String name = MysqlSql.quote(table.qualified(session.fixedText(DATABASE)));
        return session.fixedText("SELECT concat_ws(' ', @@hostname, @@port, @@datadir, @@server_id)")
                + (MysqlConnector.isMariaDb(session) ? "" : session.fixedText("SELECT @@server_uuid"))
                + (foldsNames(session) ? name.toLowerCase(Locale.ROOT) : name);
    }

    private static IndexPart toIndexPart(ResultSet row) throws SQLException {
        return new IndexPart(row.getString(1), Objects.toString(row.getString(2), ""));
    }

    private static Attribute toAttribute(ResultSet row) throws SQLException {
        String extra = Objects.toString(row.getString(5), "").toUpperCase(Locale.ROOT);
        String expression = Objects.toString(row.getString(6), "");
        Column column = column(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                extra.contains("INVISIBLE"),
                expression.isEmpty() ? null : new Column.Generation(expression, List.of()));
        return new Attribute(
                column,
                extra.contains("VIRTUAL"),
                column.nullable() || row.getBoolean(7) || !expression.isEmpty() || extra.contains("AUTO_INCREMENT"));
    }

    private static ValueKind kindOf(MysqlType type) {
        return switch (type.family()) {
            case INTEGER -> ValueKind.INTEGER;
            case DECIMAL -> ValueKind.DECIMAL;
            case DATE -> ValueKind.DATE;
            case DATETIME -> ValueKind.TIMESTAMP;
            case TIMESTAMP -> ValueKind.INSTANT;
            default -> ValueKind.OTHER;
        };
    }
}
