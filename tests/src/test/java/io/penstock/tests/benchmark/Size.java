package io.penstock.tests.benchmark;

/** How much of which workload. */
record Size(Variant variant, String table, int rows, int changes) {
    Size(int rows, int changes) {
        this(Variant.STANDARD, "orders", rows, changes);
    }
}
