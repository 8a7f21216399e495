package io.penstock.functions.link;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.functions.scope.Sweep;
import io.penstock.model.codec.Binary;
import io.penstock.model.row.RowKey;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keyed state, behind a cache of the entries that were used last. Most of what a row goes through on its way to the sinks is thus never stored. An entry may be
 * used only until the next {@link #trim}.
 */
final class LinkStore {
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final KeyedStore store;
    private final StoredKeys storedKeys;
    private final long maxHeapBytes;
    private final Map<RowKey, Entry> cache = new LinkedHashMap<>(16, 0.75f, true);
    private long heapBytes;

    LinkStore(KeyedStore store, StoredKeys storedKeys, long maxHeapBytes) {
        this.storedKeys = storedKeys;
        this.store = store;
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Returns null or an empty entry if the key has none. Most changes are of rows outside the scope, so their misses are not cached. */
    @SuppressWarnings("unchecked") // A key's slot decides the class of its entry.
    <T extends Entry> @Nullable T find(RowKey key, Function<RowKey, T> blank) {
        Entry cached = cache.get(key);
        if (cached != null) {
            return (T) cached;
        }
        byte[] bytes = storedKeys.mayHave(key) ? store.get(key) : null;
        if (bytes == null) {
            return null;
        }
        T entry = blank.apply(key);
        try {
            entry.read(new DataInputStream(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        entry.stored = true;
        return add(entry);
    }

    <T extends Entry> T open(RowKey key, Function<RowKey, T> blank) {
        T found = find(key, blank);
        return found != null ? found : add(blank.apply(key));
    }

    /** The entry's key must be known to have none yet. */
    <T extends Entry> T add(T entry) {
        cache.put(entry.key, entry);
        count(entry);
        return entry;
    }

    void changed(Entry entry) {
        entry.dirty = true;
        count(entry);
    }

    void trim() {
        if (heapBytes > maxHeapBytes) {
            for (Iterator<Entry> oldest = cache.values().iterator(); heapBytes > maxHeapBytes; oldest.remove()) {
                Entry entry = oldest.next();
                save(entry);
                heapBytes -= entry.countedBytes;
            }
        }
    }

    void flush() {
        cache.values().forEach(this::save);
    }

    /** Visits every key of a slot. It has to walk all others too. */
    void forEachKey(long slot, Consumer<RowKey> visit) {
        flush();
        new Sweep(store, key -> {
                    if (key.table() == slot) {
                        visit.accept(key);
                        trim();
                    }
                })
                .finish();
    }

    /** Frees the shelves with these numbers. */
    Sweep sweep(Set<Long> shelves) {
        flush();
        return new Sweep(store, key -> {
            if (shelves.contains(Shelf.numberOf(key))) {
                store.put(key, null);
            }
        });
    }

    private void count(Entry entry) {
        long bytes = ENTRY_OVERHEAD_BYTES + entry.key.sizeBytes() + entry.heapBytes();
        heapBytes += bytes - entry.countedBytes;
        entry.countedBytes = bytes;
    }

    private void save(Entry entry) {
        if (entry.dirty && (entry.stored || !entry.isEmpty())) {
            entry.stored = !entry.isEmpty();
            storedKeys.add(entry.key);
            try {
                store.put(entry.key, entry.stored ? Binary.toBytes(entry, Entry::write) : null);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        entry.dirty = false;
    }
}
