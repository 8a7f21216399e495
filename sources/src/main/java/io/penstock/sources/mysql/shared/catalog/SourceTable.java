package io.penstock.sources.mysql.shared.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.CatalogPass;
import io.penstock.dialects.mysql.GeneratedColumns;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.model.table.Tracking;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table as the catalog describes it now.
 *
 * @param keyIndex the name of the index that makes the key unique; empty if none does
 */
public record SourceTable(TableSchema schema, String keyIndex, List<MysqlCatalog.Attribute> attributes) {
    /** A table that is gone has no columns. */
    public static SourceTable read(Session session, TableName table) throws SQLException {
        return read(new CatalogPass(session, List.of(table)), table);
    }

    public static SourceTable read(CatalogPass catalog, TableName table) throws SQLException {
        List<MysqlCatalog.Attribute> attributes = catalog.attributes(table);
        List<Column> columns =
                attributes.stream().map(MysqlCatalog.Attribute::column).toList();
        List<String> names = columns.stream().map(Column::name).toList();
        List<MysqlCatalog.UniqueIndex> indexes = catalog.uniqueIndexes(table);
        // MINIMAL images hold only these.
        List<String> promoted =
                indexes.size() > 1 ? MysqlCatalog.identifyingColumns(catalog.session(), table) : List.of();
        return indexes.stream()
                .filter(index -> index.columns().stream()
                        .allMatch(name -> names.contains(name)
                                && !columns.get(names.indexOf(name)).nullable()))
                .min(Comparator.comparing(index -> !Set.copyOf(index.columns()).equals(Set.copyOf(promoted))))
                .map(key -> new SourceTable(
                        new TableSchema(
                                table,
                                columns,
                                key.columns().stream().map(names::indexOf).toList()),
                        key.name(),
                        attributes))
                .orElseGet(() -> new SourceTable(new TableSchema(table, columns, List.of()), "", attributes));
    }

    /**
     * A virtual column is logged as the writer's session computed it, and a query computes it anew. The two can differ by
     * the time zone or the locale, and MariaDB does not always compute it for the log.
     */
    public boolean isLoggedAsRead(int place, boolean mariaDb) {
        return !attributes.get(place).virtual()
                || (!mariaDb
                        && !GeneratedColumns.dependsOnSession(
                                schema.columns(), schema.columns().get(place)));
    }

    /** Returns whether an old row image is needed for the column, and can be trusted with it. A virtual one is not always computed for that. */
    public boolean tellsOldValue(TablePlan plan, int place) {
        return (plan.filterReads(place) || plan.source().key().contains(place))
                && !attributes.get(place).virtual();
    }

    /** Returns the table with more columns in its key, for one whose own is unique only within a shard. */
    public SourceTable keyedAlsoBy(List<Integer> places) {
        List<Integer> key =
                Stream.concat(schema.key().stream(), places.stream()).distinct().toList();
        return new SourceTable(new TableSchema(schema.name(), schema.columns(), key), keyIndex, attributes);
    }

    /** Refuses a table that is not exactly as it was planned. */
    public static void requireAsPlanned(Session session, List<TablePlan> plans) throws SQLException {
        CatalogPass catalog =
                new CatalogPass(session, plans.stream().map(TablePlan::name).toList());
        for (TablePlan plan : plans) {
            if (!read(catalog, plan.name()).shows(plan.source(), plan.tracking())) {
                throw differs(plan);
            }
        }
    }

    /**
     * Returns the table for a query, without the columns that the plan does not know. The result is empty if it differs in any other
     * way that decides how rows are read.
     */
    public static Optional<SourceTable> readAsPlanned(Session session, TablePlan plan) throws SQLException {
        List<String> planned = plan.source().columnNames();
        return read(session, plan.name())
                .keyedFor(plan.tracking())
                .filter(table ->
                        table.schema().keyColumns().stream().allMatch(column -> planned.contains(column.name())))
                .map(table -> table.narrowedTo(planned))
                .filter(table -> table.isReadAs(plan.source()));
    }

    public static PenstockException differs(TablePlan plan) {
        return ScopeDefinition.schemaChanged(plan.name(), "its columns or key differ from when it was copied");
    }

    /**
     * Returns whether the table has just those columns and that key. A column that is expected to take NULL need not, since that
     * proves nothing of it.
     */
    public boolean shows(TableSchema expected, Tracking tracking) {
        return keyedFor(tracking).filter(table -> table.isReadAs(expected)).isPresent()
                && IntStream.range(0, expected.columns().size())
                        .allMatch(place -> expected.columns().get(place).nullable()
                                || !schema.columns().get(place).nullable());
    }

    private boolean isReadAs(TableSchema expected) {
        return schema.columnNames().equals(expected.columnNames())
                && keyedAlsoBy(expected.key()).schema().digest().equals(expected.digest());
    }

    /** The result is empty if the table lacks the unique key that it is tracked by. */
    private Optional<SourceTable> keyedFor(Tracking tracking) {
        return tracking == Tracking.UNIQUE_KEY
                ? Optional.of(this).filter(table -> !schema.key().isEmpty())
                : Optional.of(
                        new SourceTable(new TableSchema(schema.name(), schema.columns(), List.of()), "", attributes));
    }

    private SourceTable narrowedTo(List<String> names) {
        List<MysqlCatalog.Attribute> kept = attributes.stream()
                .filter(attribute -> names.contains(attribute.column().name()))
                .toList();
        List<Column> columns = kept.stream().map(MysqlCatalog.Attribute::column).toList();
        return new SourceTable(
                new TableSchema(
                        schema.name(),
                        columns,
                        schema.keyColumns().stream().map(columns::indexOf).toList()),
                keyIndex,
                kept);
    }
}
