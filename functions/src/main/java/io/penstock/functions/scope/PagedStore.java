package io.penstock.functions.scope;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps counted keys together in {@link NeighbourPage}s, and the pages that are in use on the heap. So the store below is read and
 * written once for hundreds of them. A key is counted if it is one number of up to twelve digits. Any other key is unlikely to have
 * neighbours, and goes straight to the store below.
 *
 * <p>A page has the keys of one key group within a range of 100,000. It is stored under the range's number, in four bytes, and the first
 * two further bytes that put it in the same group, so that it follows its keys to whichever subtask has them. No row's key ends so.
 */
public final class PagedStore implements KeyedStore {
    private static final int MAX_DIGITS = 12;
    private static final int RANGE = 100_000;
    private static final int NOT_COUNTED = -1;
    /** In a key's hash code, each byte counts so many times as much as the next. */
    private static final int HASH_BASE = 31;

    private record Name(long table, int range, int group) {
        /** A record's own hash code would give neighbouring ranges' groups the same codes. */
        @Override
        public int hashCode() {
            return Long.hashCode(table) + (range << Byte.SIZE) + group;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Name that && table == that.table && range == that.range && group == that.group;
        }
    }

    private final KeyedStore below;
    private final IntUnaryOperator groupOfHash;
    private final long maxHeapBytes;
    // The least recently used page comes first.
    private final Map<Name, NeighbourPage> pages = new LinkedHashMap<>(16, 0.75f, true);
    private long heapBytes;

    /** The function gives the key group for a key's hash code. */
    public PagedStore(KeyedStore below, IntUnaryOperator groupOfHash, long maxHeapBytes) {
        this.below = below;
        this.groupOfHash = groupOfHash;
        this.maxHeapBytes = maxHeapBytes;
    }

    @Override
    public byte @Nullable [] get(RowKey key) {
        long number = numberOf(key.bytes());
        return number == NOT_COUNTED
                ? below.get(key)
                : pageOf(key, number / RANGE).get((int) (number % RANGE));
    }

    @Override
    public void put(RowKey key, byte @Nullable [] value) {
        long number = numberOf(key.bytes());
        if (number == NOT_COUNTED) {
            below.put(key, value);
            return;
        }
        NeighbourPage page = pageOf(key, number / RANGE);
        heapBytes -= page.heapBytes();
        page.put((int) (number % RANGE), value);
        heapBytes += page.heapBytes();
    }

    /** The stream may also give keys that are added while it is read. */
    @Override
    public Stream<RowKey> keys() {
        flush();
        return below.keys().flatMap(stored -> {
            byte[] bytes = stored.bytes();
            if (bytes.length == 0 || bytes[bytes.length - 1] == RowKey.END_OF_CELL) {
                return Stream.of(stored);
            }
            long range = ByteBuffer.wrap(bytes).getInt();
            return Arrays.stream(pageOf(stored, range).endings())
                    .mapToObj(ending -> RowKey.of(stored.table(), new Row(new byte[][] {
                        Row.cellOf(Long.toString(range * RANGE + ending))
                    })));
        });
    }

    /** Until this is called, the store below can lack any change to a counted key. */
    public void flush() {
        pages.forEach(this::store);
    }

    /** Returns the page in the table and the group of that key. */
    private NeighbourPage pageOf(RowKey key, long range) {
        Name name = new Name(key.table(), (int) range, groupOfHash.applyAsInt(key.hashCode()));
        NeighbourPage page = pages.get(name);
        if (page == null) {
            makeRoom();
            page = NeighbourPage.of(below.get(storedKey(name)));
            pages.put(name, page);
            heapBytes += page.heapBytes();
        }
        return page;
    }

    private void makeRoom() {
        for (Iterator<Map.Entry<Name, NeighbourPage>> oldest = pages.entrySet().iterator();
                heapBytes > maxHeapBytes; ) {
            Map.Entry<Name, NeighbourPage> page = oldest.next();
            store(page.getKey(), page.getValue());
            heapBytes -= page.getValue().heapBytes();
            oldest.remove();
        }
    }

    private void store(Name name, NeighbourPage page) {
        if (page.isChanged()) {
            heapBytes -= page.heapBytes();
            below.put(storedKey(name), page.store());
            heapBytes += page.heapBytes();
        }
    }

    /** Two bytes give thousands of hash codes, so one of them is in the group. */
    private RowKey storedKey(Name name) {
        ByteBuffer bytes = ByteBuffer.wrap(new byte[Integer.BYTES + 2]).putInt(name.range());
        int unsalted = new RowKey(name.table(), bytes.array()).hashCode();
        for (int salt = 0; salt < HASH_BASE * 256; salt++) {
            byte high = (byte) (salt / HASH_BASE);
            byte low = (byte) (salt % HASH_BASE);
            if (groupOfHash.applyAsInt(unsalted + HASH_BASE * high + low) == name.group()) {
                return new RowKey(name.table(), bytes.put(high).put(low).array());
            }
        }
        throw new IllegalStateException("No key of a page is in the key group " + name.group());
    }

    /** A number with a zero in front would not come back as the same key. */
    private static long numberOf(byte[] key) {
        int digits = key.length - 1;
        if (digits < 1 || digits > MAX_DIGITS || (digits > 1 && key[0] == '0')) {
            return NOT_COUNTED;
        }
        long number = 0;
        for (int at = 0; at < digits; at++) {
            if (key[at] < '0' || key[at] > '9') {
                return NOT_COUNTED;
            }
            number = number * 10 + key[at] - '0';
        }
        return number;
    }
}
