package io.penstock.tests.simulation;

/**
 * A column that no key, filter or link reads, so that DDL may rename, widen or drop it.
 *
 * @param number stays through a rename, and is never given again
 * @param fill what the rows from before it hold; null for NULL
 */
record LooseColumn(int number, int size, String fill) {
    LooseColumn widened() {
        return new LooseColumn(number, size + 1, fill);
    }
}
