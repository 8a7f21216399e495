package io.penstock.functions.scope;

import io.penstock.model.row.RowKey;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps neighbouring keys together in {@link NeighbourPage}s, and the pages that are in use on the heap. So the store below is read and written
 * once for hundreds of counted keys, and not for each. A key that has no neighbours, such as a UUID, has a page to itself.
 *
 * <p>Neighbours differ in the last five digits of their last cell alone, and are in one key group. What is left of their bytes is the
 * page's stem. The page is stored under that and the first two further bytes that put it in the same group, so that it follows its
 * keys to whichever subtask has them.
 */
public final class PagedStore implements KeyedStore {
    private static final int DIGITS = 5;
    private static final int SALT_BYTES = 2;

    private final KeyedStore below;
    private final IntUnaryOperator groupOfHash;
    private final long maxHeapBytes;
    // Each is under its stem and its group, and the least recently used comes first.
    private final Map<RowKey, NeighbourPage> pages = new LinkedHashMap<>(16, 0.75f, true);
    private long heapBytes;

    /** The function gives the key group, which is below 256, for a key's hash code. */
    public PagedStore(KeyedStore below, IntUnaryOperator groupOfHash, long maxHeapBytes) {
        this.below = below;
        this.groupOfHash = groupOfHash;
        this.maxHeapBytes = maxHeapBytes;
    }

    @Override
    public byte @Nullable [] get(RowKey key) {
        return page(nameOf(key)).get(endingOf(key.bytes()));
    }

    @Override
    public void put(RowKey key, byte @Nullable [] value) {
        NeighbourPage page = page(nameOf(key));
        heapBytes -= page.heapBytes();
        page.put(endingOf(key.bytes()), value);
        heapBytes += page.heapBytes();
    }

    /** It may also give keys that are added while it is read. */
    @Override
    public Stream<RowKey> keys() {
        flush();
        return below.keys().flatMap(stored -> {
            byte[] stem = Arrays.copyOf(stored.bytes(), stored.sizeBytes() - SALT_BYTES);
            byte[] name = Arrays.copyOf(stem, stem.length + 1);
            name[stem.length] = (byte) groupOfHash.applyAsInt(stored.hashCode());
            return Arrays.stream(page(new RowKey(stored.table(), name)).endings())
                    .mapToObj(ending -> new RowKey(stored.table(), withEnding(stem, ending)));
        });
    }

    /** Until this is called, the store below can lack any change. */
    public void flush() {
        pages.forEach(this::store);
    }

    private NeighbourPage page(RowKey name) {
        NeighbourPage page = pages.get(name);
        if (page == null) {
            makeRoom();
            page = NeighbourPage.of(below.get(storedKey(name)));
            pages.put(name, page);
            heapBytes += page.heapBytes() + name.sizeBytes();
        }
        return page;
    }

    private void makeRoom() {
        for (Iterator<Map.Entry<RowKey, NeighbourPage>> oldest =
                        pages.entrySet().iterator();
                heapBytes > maxHeapBytes; ) {
            Map.Entry<RowKey, NeighbourPage> page = oldest.next();
            store(page.getKey(), page.getValue());
            heapBytes -= page.getValue().heapBytes() + page.getKey().sizeBytes();
            oldest.remove();
        }
    }

    private void store(RowKey name, NeighbourPage page) {
        if (page.isChanged()) {
            heapBytes -= page.heapBytes();
            below.put(storedKey(name), page.store());
            heapBytes += page.heapBytes();
        }
    }

    private RowKey nameOf(RowKey key) {
        byte[] bytes = key.bytes();
        int digits = digitsOf(bytes);
        byte[] name = Arrays.copyOf(bytes, bytes.length - digits + 1);
        if (digits > 0) {
            name[name.length - 2] = bytes[bytes.length - 1];
        }
        name[name.length - 1] = (byte) groupOfHash.applyAsInt(key.hashCode());
        return new RowKey(key.table(), name);
    }

    /** Two bytes give thousands of hash codes, so one of them is in the group. */
    private RowKey storedKey(RowKey name) {
        int stemBytes = name.sizeBytes() - 1;
        int group = Byte.toUnsignedInt(name.bytes()[stemBytes]);
        byte[] bytes = Arrays.copyOf(name.bytes(), stemBytes + SALT_BYTES);
        bytes[stemBytes] = 0;
        int unsalted = new RowKey(name.table(), bytes).hashCode();
        // The last byte adds itself to the hash code, and the one before it 31 times itself.
        for (int salt = 0; salt < 31 * 256; salt++) {
            byte high = (byte) (salt / 31);
            byte low = (byte) (salt % 31);
            if (groupOfHash.applyAsInt(unsalted + 31 * high + low) == group) {
                bytes[stemBytes] = high;
                bytes[stemBytes + 1] = low;
                return new RowKey(name.table(), bytes);
            }
        }
        throw new IllegalStateException("No key of a page is in the key group " + group);
    }

    /** How many digits count, ahead of the byte that ends the last cell. */
    private static int digitsOf(byte[] key) {
        int digits = 0;
        for (int at = key.length - 2; at >= 0 && digits < DIGITS && key[at] >= '0' && key[at] <= '9'; at--) {
            digits++;
        }
        return digits;
    }

    /** Those digits after a one, which keeps their leading zeros. */
    private static int endingOf(byte[] key) {
        int ending = 1;
        for (int at = key.length - 1 - digitsOf(key); at < key.length - 1; at++) {
            ending = ending * 10 + key[at] - '0';
        }
        return ending;
    }

    private static byte[] withEnding(byte[] stem, int ending) {
        String digits = Integer.toString(ending).substring(1);
        byte[] key = Arrays.copyOf(stem, stem.length + digits.length());
        for (int index = 0; index < digits.length(); index++) {
            key[stem.length - 1 + index] = (byte) digits.charAt(index);
            key[key.length - 1] = stem[stem.length - 1];
        }
        return key;
    }
}
