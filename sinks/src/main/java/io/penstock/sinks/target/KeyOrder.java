package io.penstock.sinks.target;

import io.penstock.model.row.RowKey;
import java.util.Arrays;

/** Roughly the order of a key's index, in which a target finds and stores rows soonest. Nothing but speed rests on it. */
final class KeyOrder {
    private static final int MAX_DIGITS = 19;
    private static final int LEADING_BYTES = 7;

    private KeyOrder() {}

    /** Returns the number that the key's first cell is, or else its first bytes. */
    static long rankOf(RowKey key) {
        byte[] bytes = key.bytes();
        long number = 0;
        int at = 0;
        for (; at < bytes.length && at < MAX_DIGITS && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            number = number * 10 + bytes[at] - '0';
        }
        if (at < bytes.length && bytes[at] == RowKey.END_OF_CELL) {
            return number;
        }
        long leading = 0;
        for (at = 0; at < LEADING_BYTES; at++) {
            leading = leading << Byte.SIZE | (at < bytes.length ? bytes[at] & 0xFF : 0);
        }
        return leading;
    }

    /** Orders keys of one rank. Of two numbers, the shorter is the smaller. */
    static int breakTie(RowKey one, RowKey other) {
        int byLength = Integer.compare(one.sizeBytes(), other.sizeBytes());
        return byLength != 0 ? byLength : Arrays.compareUnsigned(one.bytes(), other.bytes());
    }
}
