package io.penstock.tests.benchmark;

/** The standard rows with a filter that keeps them all, so that a large backup needs no source four times its size. */
final class UnfilteredOrders extends PostgresOrders {
    UnfilteredOrders(Database source, int rows) {
        super(source, new Size(rows, 0));
    }

    @Override
    public String filter() {
        return "id > 0";
    }
}
