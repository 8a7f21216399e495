package io.penstock.backup.parquet.page;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Numbers a chunk's values for as long as they are few and short, as those of a status or a country are. */
final class ValueDictionary {
    private static final int MAX_VALUES = 512;
    private static final int MAX_VALUE_BYTES = 64;
    private static final int LEAST_USES_PER_VALUE = 8;
    private static final int HEAP_BYTES_PER_VALUE = 160;
    private static final String DAMAGED = "damaged dictionary";

    private final Map<ByteBuffer, Integer> numbers = new LinkedHashMap<>();
    private int usedValues;
    private boolean closed;

    ValueDictionary(Leaf leaf) {
        this.closed = leaf.type() != Type.BYTE_ARRAY || leaf.isRepeated();
    }

    /** Returns the page's values in Parquet's RLE_DICTIONARY encoding, or null if that does not pay, for this page and every later one. */
    byte @Nullable [] encode(PlainValues values, int count) throws IOException {
        int[] page = closed ? null : numbersOf(values, count);
        if (page == null || (usedValues == 0 && (count == 0 || count < LEAST_USES_PER_VALUE * numbers.size()))) {
            closed = true;
            if (usedValues == 0) {
                numbers.clear();
            }
            return null;
        }
        usedValues = numbers.size();
        int bits = Math.max(1, BytesUtils.getWidthFromMaxInt(usedValues - 1));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(bits);
        out.writeBytes(RunLengths.encode(index -> page[index], count, bits));
        return out.toByteArray();
    }

    /** Returns how many values the encoded pages refer to. */
    int size() {
        return usedValues;
    }

    long heapBytes() {
        return (long) HEAP_BYTES_PER_VALUE * numbers.size();
    }

    /** Returns the contents of the dictionary's page. */
    PlainValues values() {
        PlainValues values = new PlainValues();
        numbers.keySet().stream()
                .limit(usedValues)
                .forEach(value -> values.room(Integer.BYTES + value.remaining())
                        .putInt(value.remaining())
                        .put(value.duplicate()));
        return values;
    }

    static List<byte[]> read(ByteBuffer page) {
        List<byte[]> values = new ArrayList<>();
        while (page.hasRemaining()) {
            byte[] value = PlainValues.getBinary(page);
            check(value.length <= MAX_VALUE_BYTES && values.size() < MAX_VALUES, DAMAGED);
            values.add(value);
        }
        return values;
    }

    /** Gives the values of an encoded page as they would be in a plain one. */
    static ByteBuffer decode(byte[] page, int count, List<byte[]> dictionary) throws IOException {
        check(page.length > 0 && page[0] > 0 && page[0] <= Short.SIZE, DAMAGED);
        PlainValues values = new PlainValues();
        RunLengths.decode(
                page, 1, page.length - 1, count, page[0], (number, index) -> values.putBinary(dictionary.get(number)));
        return values.written();
    }

    private int @Nullable [] numbersOf(PlainValues values, int count) {
        ByteBuffer page = values.written();
        int[] found = new int[count];
        for (int index = 0; index < count; index++) {
            int length = page.getInt();
            int start = page.position();
            if (length > MAX_VALUE_BYTES) {
                return null;
            }
            Integer number = numbers.get(ByteBuffer.wrap(values.array(), start, length));
            if (number == null && numbers.size() == MAX_VALUES) {
                return null;
            } else if (number == null) {
                number = numbers.size();
                numbers.put(ByteBuffer.wrap(Arrays.copyOfRange(values.array(), start, start + length)), number);
            }
            found[index] = number;
            page.position(start + length);
        }
        return found;
    }
}
