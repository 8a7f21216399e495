package io.penstock.functions.scope;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of keys that differ only in their endings, which are numbers below 2^18. Most of the values are alike, so each is kept once.
 *
 * <p>The stored bytes are a count of values, and each one's length and bytes. Then, in rising order, each key has its ending and the number of its value,
 * in 18 and 13 bits. All numbers take four bytes.
 */
final class NeighbourPage {
    private static final int VALUE_BITS = 13;
    private static final int VALUE_MASK = (1 << VALUE_BITS) - 1;
    private static final int OVERHEAD_BYTES = 256;
    private static final int VALUE_OVERHEAD_BYTES = 24;
    private static final int SPARE_VALUES = 8;

    private List<byte[]> values = new ArrayList<>(1);
    private int[] entries = new int[0];
    private int size;
    private int valueBytes;
    private boolean changed;

    /** Null gives an empty page. */
    static NeighbourPage of(byte @Nullable [] stored) {
        NeighbourPage page = new NeighbourPage();
        if (stored != null) {
            ByteBuffer in = ByteBuffer.wrap(stored);
            for (int left = in.getInt(); left > 0; left--) {
                byte[] value = new byte[in.getInt()];
                in.get(value);
                page.add(value);
            }
            page.size = in.remaining() / Integer.BYTES;
            page.entries = new int[page.size];
            in.asIntBuffer().get(page.entries);
        }
        return page;
    }

    byte @Nullable [] get(int ending) {
        int at = find(ending);
        return has(at, ending) ? values.get(entries[at] & VALUE_MASK) : null;
    }

    /** Null removes the key. */
    void put(int ending, byte @Nullable [] value) {
        int at = find(ending);
        boolean present = has(at, ending);
        if (value == null) {
            if (present) {
                System.arraycopy(entries, at + 1, entries, at, --size - at);
                changed = true;
            }
        } else if (!present || !Arrays.equals(value, values.get(entries[at] & VALUE_MASK))) {
            int entry = ending << VALUE_BITS | numberOf(value);
            if (!present) {
                entries = size < entries.length ? entries : Arrays.copyOf(entries, size + size / 2 + 1);
                System.arraycopy(entries, at, entries, at + 1, size++ - at);
            }
            entries[at] = entry;
            changed = true;
        }
    }

    int[] endings() {
        return IntStream.range(0, size).map(at -> entries[at] >>> VALUE_BITS).toArray();
    }

    /** Returns whether the page has changed since it was read or last stored. */
    boolean isChanged() {
        return changed;
    }

    /** Returns the bytes to store, which are null for an empty page. */
    byte @Nullable [] store() {
        changed = false;
        if (size == 0) {
            return null;
        }
        dropUnusedValues();
        ByteBuffer out = ByteBuffer.wrap(new byte[Integer.BYTES * (1 + values.size() + size) + valueBytes]);
        out.putInt(values.size());
        values.forEach(value -> out.putInt(value.length).put(value));
        out.asIntBuffer().put(entries, 0, size);
        return out.array();
    }

    long heapBytes() {
        return OVERHEAD_BYTES
                + (long) Integer.BYTES * entries.length
                + (long) VALUE_OVERHEAD_BYTES * values.size()
                + valueBytes;
    }

    /** Returns where the ending is, or would go. */
    private int find(int ending) {
        // Most new keys are the highest yet.
        if (size == 0 || entries[size - 1] < ending << VALUE_BITS) {
            return size;
        }
        int at = Arrays.binarySearch(entries, 0, size, ending << VALUE_BITS);
        return at < 0 ? -at - 1 : at;
    }

    private boolean has(int at, int ending) {
        return at < size && entries[at] >>> VALUE_BITS == ending;
    }

    private int numberOf(byte[] value) {
        for (int number = values.size() - 1; number >= 0; number--) {
            if (Arrays.equals(values.get(number), value)) {
                return number;
            }
        }
        if (values.size() >= 2 * size + SPARE_VALUES) {
            dropUnusedValues();
        }
        if (values.size() > VALUE_MASK) {
            throw new IllegalStateException("A page of keys has too many values");
        }
        return add(value);
    }

    private int add(byte[] value) {
        values.add(value);
        valueBytes += value.length;
        return values.size() - 1;
    }

    private void dropUnusedValues() {
        List<byte[]> former = values;
        int[] numbers = new int[former.size()];
        Arrays.fill(numbers, -1);
        values = new ArrayList<>(former.size());
        valueBytes = 0;
        for (int at = 0; at < size; at++) {
            int was = entries[at] & VALUE_MASK;
            numbers[was] = numbers[was] < 0 ? add(former.get(was)) : numbers[was];
            entries[at] = (entries[at] & ~VALUE_MASK) | numbers[was];
        }
    }
}
