package io.penstock.functions.scope;

import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which scopes hold each key. One read tells that, however many there are, and a key that none holds has no state.
 *
 * <p>For each holder the stored bytes have the scope's {@link ScopeId#bits} and a number, in eight bytes each. The number is the table's generation,
 * doubled, plus one if unsure; or, if only the target is unsure, that number inverted bit by bit.
 */
public final class HolderIndex {
    private static final int ENTRY_BYTES = 2 * Long.BYTES;
    private static final byte[] NONE = new byte[0];

    private final KeyedStore store;
    private final List<ScopeId> ids;
    private final Map<Long, Integer> indexes = new HashMap<>();

    // A change is often followed by another of the same key, for another scope.
    private @Nullable RowKey cachedKey;
    private byte[] cached = NONE;

    HolderIndex(KeyedStore store, List<ScopeId> ids) {
        this.store = store;
        this.ids = ids;
        ids.forEach(id -> indexes.put(id.bits(), indexes.size()));
    }

    /** Returns the stored bytes of a key that only this scope holds. */
    public static byte[] entry(ScopeId scope, long number) {
        return ByteBuffer.wrap(new byte[ENTRY_BYTES])
                .putLong(scope.bits())
                .putLong(number)
                .array();
    }

    /** State of an older generation means not held. */
    KeyStatus get(RowKey key, int scope, int generation) {
        ByteBuffer entries = read(key);
        while (entries.hasRemaining()) {
            long holder = entries.getLong();
            long number = entries.getLong();
            if (holder == ids.get(scope).bits() && generationOf(number) >= generation) {
                return number < 0 ? KeyStatus.UNSURE_IN_TARGET : number % 2 == 0 ? KeyStatus.HELD : KeyStatus.UNSURE;
            }
        }
        return KeyStatus.NOT_HELD;
    }

    void set(RowKey key, int scope, KeyStatus status, int generation) {
        set(key, scope, status, generation, false);
    }

    /** @param alone whether it is known that no other scope holds the key */
    void set(RowKey key, int scope, KeyStatus status, int generation, boolean alone) {
        ScopeId id = ids.get(scope);
        long number = 2L * generation + (status.isUnsure() ? 1 : 0);
        byte[] own = status == KeyStatus.NOT_HELD
                ? NONE
                : entry(id, status == KeyStatus.UNSURE_IN_TARGET ? ~number : number);
        // Where there is one scope, any other entry is of one that has left the job, so the read is spared.
        write(key, alone || ids.size() == 1 ? own : replace(key, (holder, stored) -> holder == id.bits(), own));
    }

    /** Returns the indexes of the scopes that have anything for the key, of whichever generation. */
    List<Integer> holders(RowKey key) {
        List<Integer> holders = new ArrayList<>(1);
        for (ByteBuffer entries = read(key); entries.hasRemaining(); entries.getLong()) {
            Integer index = indexes.get(entries.getLong());
            if (index != null) {
                holders.add(index);
            }
        }
        return holders;
    }

    /** Frees the entries that are older than the generations, which come by {@link ScopeId#tableKey}, and tells of their keys. */
    Sweep sweep(Map<Long, Integer> generations, Consumer<RowKey> freed) {
        Set<Long> mayBeRaised = new HashSet<>();
        generations
                .keySet()
                .forEach(tableKey -> mayBeRaised.add(tableKey ^ ids.get(0).bits()));
        return new Sweep(store, key -> {
            if (ids.size() > 1 || mayBeRaised.contains(key.table())) {
                byte[] kept = replace(
                        key,
                        (holder, number) -> generationOf(number) < generations.getOrDefault(holder ^ key.table(), 0),
                        NONE);
                if (kept.length < cached.length) {
                    write(key, kept);
                    freed.accept(key);
                }
            }
        });
    }

    private interface EntryTest {
        boolean holds(long holder, long number);
    }

    private byte[] replace(RowKey key, EntryTest removed, byte[] added) {
        ByteBuffer entries = read(key);
        ByteBuffer kept =
                ByteBuffer.wrap(new byte[entries.remaining() + added.length]).put(added);
        while (entries.hasRemaining()) {
            long holder = entries.getLong();
            long number = entries.getLong();
            if (!removed.holds(holder, number)) {
                kept.putLong(holder).putLong(number);
            }
        }
        return Arrays.copyOf(kept.array(), kept.position());
    }

    private ByteBuffer read(RowKey key) {
        if (!key.equals(cachedKey)) {
            cached = Objects.requireNonNullElse(store.get(key), NONE);
            cachedKey = key;
        }
        return ByteBuffer.wrap(cached);
    }

    private void write(RowKey key, byte[] entries) {
        store.put(key, entries.length == 0 ? null : entries);
        cachedKey = key;
        cached = entries;
    }

    private static int generationOf(long number) {
        return (int) (Math.max(number, ~number) / 2);
    }
}
