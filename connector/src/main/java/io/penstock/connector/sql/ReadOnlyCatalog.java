package io.penstock.connector.sql;

import java.util.List;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/** The part of a catalog that has only tables, and cannot be changed. */
abstract class ReadOnlyCatalog implements Catalog {
    private final String name;

    ReadOnlyCatalog(String name) {
        this.name = name;
    }

    @Override
    public final void close() {}

    @Override
    public final List<String> listViews(String database) {
        return List.of();
    }

    @Override
    public final List<CatalogPartitionSpec> listPartitions(ObjectPath path) {
        return List.of();
    }

    @Override
    public final List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec spec) {
        return List.of();
    }

    @Override
    public final List<CatalogPartitionSpec> listPartitionsByFilter(ObjectPath path, List<Expression> filters) {
        return List.of();
    }

    @Override
    public final CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
            throws PartitionNotExistException {
        throw new PartitionNotExistException(name, path, spec);
    }

    @Override
    public final boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
        return false;
    }

    @Override
    public final List<String> listFunctions(String database) {
        return List.of();
    }

    @Override
    public final CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
        throw new FunctionNotExistException(name, path);
    }

    @Override
    public final boolean functionExists(ObjectPath path) {
        return false;
    }

    @Override
    public final CatalogTableStatistics getTableStatistics(ObjectPath path) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public final CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public final CatalogTableStatistics getPartitionStatistics(ObjectPath path, CatalogPartitionSpec spec) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public final CatalogColumnStatistics getPartitionColumnStatistics(ObjectPath path, CatalogPartitionSpec spec) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    @Override
    public final void createDatabase(String database, CatalogDatabase definition, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void dropDatabase(String database, boolean lenient, boolean cascade) {
        throw readOnly();
    }

    @Override
    public final void alterDatabase(String database, CatalogDatabase definition, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void dropTable(ObjectPath path, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void renameTable(ObjectPath path, String newName, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void createTable(ObjectPath path, CatalogBaseTable table, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterTable(ObjectPath path, CatalogBaseTable table, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void createPartition(
            ObjectPath path, CatalogPartitionSpec spec, CatalogPartition partition, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterPartition(
            ObjectPath path, CatalogPartitionSpec spec, CatalogPartition partition, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void createFunction(ObjectPath path, CatalogFunction function, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterFunction(ObjectPath path, CatalogFunction function, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void dropFunction(ObjectPath path, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterTableStatistics(ObjectPath path, CatalogTableStatistics statistics, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterTableColumnStatistics(ObjectPath path, CatalogColumnStatistics statistics, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterPartitionStatistics(
            ObjectPath path, CatalogPartitionSpec spec, CatalogTableStatistics statistics, boolean lenient) {
        throw readOnly();
    }

    @Override
    public final void alterPartitionColumnStatistics(
            ObjectPath path, CatalogPartitionSpec spec, CatalogColumnStatistics statistics, boolean lenient) {
        throw readOnly();
    }

    private CatalogException readOnly() {
        return new CatalogException(
                "Cannot change the catalog %s: it only shows a source's tables. Use another catalog for that, or a temporary table or view."
                        .formatted(name));
    }
}
