package io.penstock.backup.parquet.page;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The least and the greatest of a chunk's values, by which a query skips the file. */
final class Bounds {
    private static final int MAX_VALUE_BYTES = 64;

    private final Type type;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private byte @Nullable [] first;
    private byte @Nullable [] last;
    private boolean givenUp;

    /** Floats get none, since readers disagree on where NaN belongs. */
    Bounds(Leaf leaf) {
        this.type = leaf.type();
        this.givenUp = leaf.isRepeated()
                || !EnumSet.of(Type.INT32, Type.INT64, Type.BYTE_ARRAY).contains(type);
    }

    void add(PlainValues values) {
        ByteBuffer page = values.written();
        while (page.hasRemaining() && !givenUp) {
            if (type == Type.BYTE_ARRAY) {
                int length = page.getInt();
                addBytes(values.array(), page.position(), page.position() + length);
                page.position(page.position() + length);
            } else {
                long value = type == Type.INT32 ? page.getInt() : page.getLong();
                least = Math.min(least, value);
                greatest = Math.max(greatest, value);
            }
        }
    }

    Statistics statistics(long nulls) {
        Statistics statistics = new Statistics().setNull_count(nulls);
        if (givenUp) {
            return statistics;
        } else if (first != null && last != null) {
            return statistics.setMin_value(first).setMax_value(last);
        }
        return least > greatest
                ? statistics
                : statistics.setMin_value(plain(least)).setMax_value(plain(greatest));
    }

    private void addBytes(byte[] page, int start, int end) {
        if (end - start > MAX_VALUE_BYTES) {
            givenUp = true;
            return;
        }
        if (first == null || Arrays.compareUnsigned(page, start, end, first, 0, first.length) < 0) {
            first = Arrays.copyOfRange(page, start, end);
        }
        if (last == null || Arrays.compareUnsigned(page, start, end, last, 0, last.length) > 0) {
            last = Arrays.copyOfRange(page, start, end);
        }
    }

    private byte[] plain(long value) {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value)
                .array();
        return type == Type.INT32 ? Arrays.copyOf(bytes, Integer.BYTES) : bytes;
    }
}
