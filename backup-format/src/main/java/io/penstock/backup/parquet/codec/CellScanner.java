package io.penstock.backup.parquet.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.penstock.model.row.Row;

/** A cursor over a cell. A mismatch is remembered and not thrown, since a column can be full of them. */
final class CellScanner {
    private byte[] cell = Row.NULL;
    private int at;
    private boolean matched;

    CellScanner start(byte[] text) {
        cell = text;
        at = 0;
        matched = true;
        return this;
    }

    /** Returns whether the whole cell was as expected. */
    boolean finish() {
        boolean whole = matched && at == cell.length;
        cell = Row.NULL;
        return whole;
    }

    boolean require(boolean condition) {
        matched &= condition;
        return matched;
    }

    boolean skip(char symbol) {
        boolean found = at < cell.length && cell[at] == symbol;
        at += found ? 1 : 0;
        return found;
    }

    void expect(char symbol) {
        require(skip(symbol));
    }

    boolean atDigit() {
        return at < cell.length && cell[at] >= '0' && cell[at] <= '9';
    }

    /** Returns zero, without moving, where no digit follows. That pads a fraction. */
    int digitOrZero() {
        return atDigit() ? cell[at++] - '0' : 0;
    }

    int digits(int count) {
        int value = 0;
        for (int index = 0; index < count; index++) {
            require(atDigit());
            value = 10 * value + digitOrZero();
        }
        return value;
    }

    void skipZeros() {
        while (at < cell.length && cell[at] == '0') {
            at++;
        }
    }

    String rest() {
        String rest = new String(cell, at, cell.length - at, ISO_8859_1);
        at = cell.length;
        return rest;
    }
}
