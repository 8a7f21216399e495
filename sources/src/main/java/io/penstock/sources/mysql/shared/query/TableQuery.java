package io.penstock.sources.mysql.shared.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.BoundedPackets;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.RowSize;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.common.FilteredCuts;
import io.penstock.sources.engine.common.NamedKey;
import io.penstock.sources.engine.common.Refusals;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads a table's delivered columns under its filter, for the copy and for {@link SearchQuery} alike. */
public final class TableQuery {
    /** An index sorts the other types in one way, and a comparison with a constant in another. */
    private static final Set<Family> ORDERED = Set.of(
            Family.INTEGER,
            Family.DECIMAL,
            Family.DATE,
            Family.DATETIME,
            Family.TIMESTAMP,
            Family.TEXT,
            Family.BYTES,
            Family.UUID);

    private record Access(long rows, boolean scans, boolean sorts) {}

    private final TablePlan table;
    private final List<MysqlType> keyTypes;
    private final List<Selected> selected;
    private final List<Selected> selectedKey;

    /** An expression that gives a column exactly, and how its bytes become a cell. */
    record Selected(Column column, String sql, Charsets.Converter toCell) {}

    public TableQuery(TablePlan table, Charsets charsets) {
        this.table = table;
        this.keyTypes = table.source().keyColumns().stream().map(MysqlType::of).toList();
        this.selected = table.output().columns().stream()
                .map(column -> select(column, charsets))
                .toList();
        this.selectedKey = table.output().key().stream().map(selected::get).toList();
    }

    /** Returns the table, under the one name by which a filter can refer to it. */
    public static String from(TableName table) {
        return MysqlSql.quote(table) + " AS " + MysqlSql.quote(table.name());
    }

    /** Says why a query that ran the table's filter failed. */
    public static PenstockException failure(Session session, TablePlan table, String rows, SQLException cause) {
        OptionalLong sent = BoundedPackets.TooLarge.bytesIn(cause);
        if (sent.isPresent()) {
            // As text, bytes take twice the room.
            boolean hasBytes = table.output().columns().stream()
                    .anyMatch(column -> MysqlType.of(column).family() == Family.BYTES);
            return RowSize.refusal(table, "a row", sent.getAsLong() * (hasBytes ? 2 : 1));
        }
        if (MysqlErrors.is(cause, MysqlErrors.UNKNOWN_TABLE) || MysqlErrors.is(cause, MysqlErrors.UNKNOWN_COLUMN)) {
            return ScopeDefinition.schemaChanged(table.name(), MysqlErrors.describe(cause));
        }
        if (MysqlErrors.is(cause, MysqlErrors.DEFINITION_NEWER_THAN_SNAPSHOT)) {
            return new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot read %s: it was rebuilt meanwhile. Run again.".formatted(table.name()));
        }
        return (table.filter() != null || table.isLinked()) && MysqlErrors.isAboutValue(cause)
                ? Refusals.filterFailed(table.name(), rows, MysqlErrors.describe(cause))
                : session.failure("read " + table.name(), cause);
    }

    /** Refuses a changed row that could not be read back, because the log does not tell some column of its key. */
    public static void requireLegibleKey(TablePlan table, IntPredicate illegible) {
        if (table.source().key().stream().anyMatch(illegible::test)) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_VALUE,
                    "Cannot follow %s: the key of a changed row holds bytes that are no Unicode character. Correct it at the source. %s"
                            .formatted(table.name(), SchemaChange.remedy(table.name())));
        }
    }

    /** Streams the matching rows that also meet the condition. */
    void read(Session session, String condition, String limit, Consumer<Row> rows) throws SQLException {
        stream(session, selected, "%s AND %s%s".formatted(condition, table.where(), limit), rows);
    }

    public static long estimateRows(Session session, TablePlan table) {
        boolean mariaDb = session.call("identify the server", () -> MysqlConnector.isMariaDb(session));
        String sql = "EXPLAIN %s SELECT 1 FROM %s WHERE %s"
                .formatted(mariaDb ? "EXTENDED" : "FORMAT = TRADITIONAL", from(table.name()), table.where());
        try {
            return session.queryAsIs(sql, row -> Math.round(row.getDouble("rows") * row.getDouble("filtered") / 100))
                    .get(0);
        } catch (SQLException e) {
            throw failure(session, table, "a row", e);
        }
    }

    public static NamedKey namedKey(TablePlan table) {
        return new NamedKey(table, MysqlSql::quote, from(table.name()), table.where());
    }

    /** Returns how many of the key's first columns a bound can hold. */
    static int orderedColumns(TableSchema table) {
        return (int) table.keyColumns().stream()
                .takeWhile(column -> ORDERED.contains(MysqlType.of(column).family()))
                .count();
    }

    /** As {@code FilteredCuts.Queries.cheapChunks}. Where the rows must be sorted, each bound reads all of them. */
    long cheapChunks(Session session, int columns, String condition, long rowsPerChunk) throws SQLException {
        String order = orderBy(columns);
        String all = "SELECT %s FROM %s".formatted(order, from(table.name()));
        Access matching = explain(session, all + " WHERE " + condition);
        long chunks = matching.rows() / rowsPerChunk + 1;
        boolean sorts = explain(session, "%s WHERE %s ORDER BY %s".formatted(all, condition, order))
                .sorts();
        return !matching.scans()
                        && FilteredCuts.isSaving(
                                matching.rows() * (sorts ? chunks : 1),
                                explain(session, all).rows())
                ? chunks
                : 0;
    }

    private static Access explain(Session session, String query) throws SQLException {
        return session.queryAsIs(
                        "EXPLAIN %s %s"
                                .formatted(MysqlConnector.isMariaDb(session) ? "" : "FORMAT = TRADITIONAL", query),
                        row -> new Access(
                                row.getLong("rows"),
                                "ALL".equals(row.getString("type")) || "index".equals(row.getString("type")),
                                String.valueOf(row.getString("Extra")).contains("filesort")))
                .get(0);
    }

    private String orderBy(int columns) {
        return table.source().keyColumns().subList(0, columns).stream()
                .map(this::qualified)
                .collect(joining(", "));
    }

    /** Returns the first columns of one key, so many keys into the rows that meet the condition. */
    @Nullable
    Row keyAt(Session session, int columns, String condition, long offset) throws SQLException {
        List<Row> found = new ArrayList<>();
        stream(
                session,
                selectedKey.subList(0, columns),
                "%s ORDER BY %s LIMIT %d, 1".formatted(condition, orderBy(columns), offset),
                found::add);
        return found.isEmpty() ? null : found.get(0);
    }

    /** Spelled out column by column, since the server uses no index for a comparison of rows. */
    String keyWithin(@Nullable Row after, @Nullable Row upTo) {
        return (after == null ? "true" : beyond(after, 0, ">", ">")) + " AND "
                + (upTo == null ? "true" : beyond(upTo, 0, "<", "<="));
    }

    private String beyond(Row bound, int index, String strictly, String atLast) {
        return index == bound.size() - 1
                ? compare(bound, index, atLast)
                : "(%s OR (%s AND %s))"
                        .formatted(
                                compare(bound, index, strictly),
                                compare(bound, index, "="),
                                beyond(bound, index + 1, strictly, atLast));
    }

    private String compare(Row key, int index, String operator) {
        return "%s %s %s"
                .formatted(
                        qualified(table.source().keyColumns().get(index)),
                        operator,
                        keyTypes.get(index).literal(key.cell(index)));
    }

    String qualified(Column column) {
        return MysqlSql.quote(table.name().name()) + "." + MysqlSql.quote(column.name());
    }

    List<Selected> selected() {
        return selected;
    }

    List<Selected> selectedKey() {
        return selectedKey;
    }

    private void stream(Session session, List<Selected> columns, String rest, Consumer<Row> rows) throws SQLException {
        streamFrom(session, columns, from(table.name()) + " WHERE " + rest, rows);
    }

    /** The source is all that follows FROM. */
    void streamFrom(Session session, List<Selected> columns, String source, Consumer<Row> rows) throws SQLException {
        String sql = "SELECT %s FROM %s"
                .formatted(columns.stream().map(Selected::sql).collect(joining(", ")), source);
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            // The driver's sign for a row at a time.
            statement.setFetchSize(Integer.MIN_VALUE);
            try (ResultSet result = statement.executeQuery(session.withHints(sql))) {
                while (result.next()) {
                    rows.accept(toRow(result, columns));
                }
            }
        }
    }

    private Row toRow(ResultSet result, List<Selected> columns) throws SQLException {
        byte[][] cells = new byte[columns.size()][];
        Column unreadable = null;
        for (int place = 0; place < cells.length; place++) {
            byte[] value = result.getBytes(place + 1);
            byte[] cell = value == null ? Row.NULL : columns.get(place).toCell().toUtf8(value);
            cells[place] = cell == null ? Row.ABSENT : cell;
            unreadable = cell == null ? columns.get(place).column() : unreadable;
        }
        Row row = new Row(cells);
        if (unreadable != null) {
            boolean hasKey = cells.length >= selected.size()
                    && !row.lacksAnyOf(table.output().key());
            throw new PenstockException(
                    ErrorCode.UNREADABLE_VALUE,
                    "Cannot read the column %s of %s of %s: it holds bytes that are no Unicode character in %s. Correct the value at the source, and run again."
                            .formatted(
                                    unreadable.name(),
                                    hasKey ? RowNames.of(table, row) : "a row",
                                    table.name(),
                                    MysqlType.of(unreadable).charset()));
        }
        return row;
    }

    static Selected select(Column column, Charsets charsets) {
        MysqlType type = MysqlType.of(column);
        String name = MysqlSql.quote(column.name());
        return switch (type.family()) {
            case INTEGER, DECIMAL -> new Selected(column, type.zeroFill() ? name + " + 0" : name, value -> value);
            // By itself, a FLOAT is printed with six digits.
            case FLOAT, DOUBLE ->
                new Selected(
                        column, name + " * 1e0", value -> Cells.ofDouble(Double.parseDouble(new String(value, UTF_8))));
            case BIT -> new Selected(column, name, value -> Cells.ofBits(value, type.size()));
            case TIMESTAMP -> new Selected(column, name, Cells::ofInstant);
            case BYTES, GEOMETRY -> new Selected(column, name, Cells::ofBytes);
            case TEXT, ENUM, SET ->
                new Selected(column, charsets.asStored(name, type.charset()), charsets.of(type.charset()));
            case YEAR, DATE, DATETIME, TIME, JSON, UUID, INET, UNKNOWN -> new Selected(column, name, value -> value);
        };
    }
}
