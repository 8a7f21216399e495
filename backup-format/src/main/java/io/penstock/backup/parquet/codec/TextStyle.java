package io.penstock.backup.parquet.codec;

import java.util.Arrays;
import java.util.function.LongFunction;

/** One engine's way to print a type's values. */
record TextStyle(String name, LongFunction<byte[]> printer) {
    boolean prints(long value, byte[] cell) {
        return Arrays.equals(printer.apply(value), cell);
    }
}
