package io.penstock.tests.benchmark;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** The standard workload, spread evenly over many tables on Postgres. */
final class ManyTables implements Workload {
    private final Size size;
    private final List<PostgresOrders> tables;

    ManyTables(Database source, Size size) {
        this.size = size;
        this.tables = IntStream.range(0, Variant.TABLE_COUNT)
                .mapToObj(index -> new PostgresOrders(
                        source,
                        new Size(
                                size.variant(),
                                size.table() + "_" + index,
                                size.rows() / Variant.TABLE_COUNT,
                                size.changes() / Variant.TABLE_COUNT)))
                .toList();
    }

    @Override
    public Database source() {
        return tables.get(0).source();
    }

    @Override
    public String table() {
        return tables.get(0).table();
    }

    @Override
    public String key() {
        return tables.get(0).key();
    }

    @Override
    public String filter() {
        return tables.get(0).filter();
    }

    @Override
    public String targetColumns() {
        return tables.get(0).targetColumns();
    }

    @Override
    public String flinkColumns() {
        return tables.get(0).flinkColumns();
    }

    @Override
    public Size size() {
        return size;
    }

    @Override
    public List<String> tables() {
        return tables.stream().map(Orders::table).toList();
    }

    @Override
    public void load() throws SQLException {
        for (Orders table : tables) {
            table.fill();
        }
        tables.get(0).settleAfterLoad();
    }

    @Override
    public void logOldRows() throws SQLException {
        for (Orders table : tables) {
            table.logOldRows();
        }
    }

    @Override
    public long writeMarker() throws SQLException {
        return tables.get(0).writeMarker();
    }

    @Override
    public void writeBacklog() throws SQLException {
        Orders.writeBacklog(tables);
    }

    @Override
    public void deleteMarker() throws SQLException {
        tables.get(0).deleteMarker();
    }
}
