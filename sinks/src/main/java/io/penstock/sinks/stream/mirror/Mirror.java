package io.penstock.sinks.stream.mirror;

import io.penstock.model.memory.HeapShare;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The last row of each key that a stream has been given. It fills partial rows, gives each event its {@code before}, and knows the keys that a TRUNCATE
 * or a new copy takes away. It is only a cache: a crash leaves it at a commit of the stream's, from which it reads on. One thread uses it.
 */
public final class Mirror implements AutoCloseable {
    private static final byte FORMAT = 1;
    // The first byte of a key says what the entry is.
    private static final byte[] MARK = {FORMAT << 2};
    private static final byte CHANNEL = (FORMAT << 2) + 1;
    private static final byte ROW = (FORMAT << 2) + 2;
    private static final byte UNDO = (FORMAT << 2) + 3;
    private static final int PREFIX_BYTES = 1 + Long.BYTES;
    private static final int SLOT_BYTES = 160;
    private static final long MAX_PENDING_BYTES = HeapShare.TARGET_BATCH.bytes();
    private static final byte[] NOTHING = new byte[0];

    /** A row, with the number of the commit that last wrote or confirmed it. */
    public record Held(byte[] row, long stamp) {}

    /** One key's place. */
    public final class Slot {
        private final byte[] key;
        private final byte @Nullable [] stored;
        private byte @Nullable [] value;

        private Slot(byte[] key, byte @Nullable [] stored) {
            this.key = key;
            this.stored = stored;
            this.value = stored;
        }

        public @Nullable Held held() {
            return value == null ? null : heldIn(value);
        }

        /** Null deletes the row. The slot must not be used again. */
        public void set(byte @Nullable [] row, long stamp) {
            value = row == null
                    ? null
                    : ByteBuffer.allocate(row.length + Long.BYTES)
                            .put(row)
                            .putLong(stamp)
                            .array();
            if (pending.put(ByteBuffer.wrap(key), this) == null) {
                pendingBytes += SLOT_BYTES + key.length + (stored == null ? 0 : stored.length);
            }
            pendingBytes += row == null ? 0 : row.length;
            if (pendingBytes > MAX_PENDING_BYTES) {
                spill();
            }
        }
    }

    private final MirrorDatabase database;
    private final Map<ByteBuffer, Slot> pending = new LinkedHashMap<>();
    private final Set<Long> loaded = new HashSet<>();
    private long pendingBytes;
    // This counts down, so that the newest entry comes first.
    private long nextUndo = Long.MAX_VALUE;
    private boolean loading;

    /** A mirror that is not durable must not be opened again. */
    public Mirror(Path folder, boolean durable) {
        database = new MirrorDatabase(folder, durable);
        try {
            undoUncommitted();
            database.scan(new byte[] {CHANNEL}, (key, isWhole) -> {
                long channel = ByteBuffer.wrap(key).getLong(1);
                if (isWhole.length > 0) {
                    loaded.add(channel);
                } else {
                    drop(channel);
                }
                return true;
            });
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** Returns what the last commit was given; empty in a new mirror. */
    public Optional<byte[]> mark() {
        return database.call(rocks -> Optional.ofNullable(rocks.get(MARK)));
    }

    /** Returns the ids of the channels whose rows it has. */
    public Set<Long> channels() {
        return Set.copyOf(loaded);
    }

    /** Spares the look, for a key that is known to have no row. */
    public Slot findNew(long channel, byte[] key) {
        byte[] whole = keyOf(channel, key);
        return Objects.requireNonNullElseGet(pending.get(ByteBuffer.wrap(whole)), () -> new Slot(whole, null));
    }

    public Slot find(long channel, byte[] key) {
        byte[] whole = keyOf(channel, key);
        Slot slot = pending.get(ByteBuffer.wrap(whole));
        return slot != null
                ? slot
                : new Slot(
                        whole,
                        database.call(rocks -> Optional.ofNullable(rocks.get(whole)))
                                .orElse(null));
    }

    /** Gives a channel's rows by their keys, as they are now. The visitor may change them, and commit. */
    public void scan(long channel, BiConsumer<byte[], Held> visitor) {
        spill();
        database.scan(prefix(ROW, channel), (key, value) -> {
            visitor.accept(Arrays.copyOfRange(key, PREFIX_BYTES, key.length), heldIn(value));
            return true;
        });
    }

    /** This is called between commits. */
    public boolean hasRows(long channel) {
        AtomicBoolean found = new AtomicBoolean();
        database.scan(prefix(ROW, channel), (key, value) -> found.getAndSet(true));
        return found.get();
    }

    /** Runs a reading of the stream that calls {@link #put}. It is called between commits. Those of the channels that it lacks count only once that has ended. */
    public void load(Set<Long> channels, Runnable reading) {
        List<Long> fresh = channels.stream().filter(id -> !loaded.contains(id)).toList();
        database.write(batch -> {
            for (long channel : fresh) {
                batch.put(prefix(CHANNEL, channel), NOTHING);
            }
        });
        loading = true;
        reading.run();
        store(batch -> {
            for (long channel : fresh) {
                batch.put(prefix(CHANNEL, channel), MARK);
            }
        });
        loading = false;
        loaded.addAll(fresh);
    }

    /** Stores a row during {@link #load}. Reading the same events again does no harm, so nothing is kept to undo it. */
    public void put(long channel, byte[] key, byte @Nullable [] row, long stamp) {
        new Slot(keyOf(channel, key), null).set(row, stamp);
    }

    /** This is called between commits. */
    public void drop(long channel) {
        byte[] rows = prefix(ROW, channel);
        database.write(batch -> {
            batch.deleteRange(rows, successorOf(rows));
            batch.delete(prefix(CHANNEL, channel));
        });
        loaded.remove(channel);
    }

    /** Returns whether it had better commit soon. */
    public boolean isFull() {
        return pendingBytes > MAX_PENDING_BYTES / 4 * 3 || nextUndo != Long.MAX_VALUE;
    }

    /** This is called once the stream has committed. */
    public void commit(byte[] mark) {
        store(batch -> {
            batch.put(MARK, mark);
            if (nextUndo != Long.MAX_VALUE) {
                batch.deleteRange(new byte[] {UNDO}, new byte[] {UNDO + 1});
            }
        });
        nextUndo = Long.MAX_VALUE;
    }

    /** Frees the memory of what is not committed yet. */
    public void spill() {
        if (!pending.isEmpty()) {
            store(batch -> {
                for (Slot slot : loading ? List.<Slot>of() : pending.values()) {
                    batch.put(
                            ByteBuffer.allocate(PREFIX_BYTES + slot.key.length)
                                    .put(prefix(UNDO, nextUndo--))
                                    .put(slot.key)
                                    .array(),
                            slot.stored == null ? NOTHING : slot.stored);
                }
            });
        }
    }

    /** After this, a power cut loses no commit. */
    public void sync() {
        database.sync();
    }

    @Override
    public void close() {
        database.close();
    }

    private void store(MirrorDatabase.Changes more) {
        database.write(batch -> {
            for (Slot slot : pending.values()) {
                if (slot.value == null) {
                    batch.delete(slot.key);
                } else {
                    batch.put(slot.key, slot.value);
                }
            }
            more.addTo(batch);
        });
        pending.clear();
        pendingBytes = 0;
    }

    private void undoUncommitted() {
        database.scan(new byte[] {UNDO}, (entry, value) -> {
            byte[] key = Arrays.copyOfRange(entry, PREFIX_BYTES, entry.length);
            database.write(batch -> {
                if (value.length == 0) {
                    batch.delete(key);
                } else {
                    batch.put(key, value);
                }
                batch.delete(entry);
            });
            return true;
        });
    }

    private static Held heldIn(byte[] value) {
        int length = value.length - Long.BYTES;
        return new Held(Arrays.copyOf(value, length), ByteBuffer.wrap(value).getLong(length));
    }

    private static byte[] keyOf(long channel, byte[] key) {
        return ByteBuffer.allocate(PREFIX_BYTES + key.length)
                .put(ROW)
                .putLong(channel)
                .put(key)
                .array();
    }

    private static byte[] prefix(byte kind, long number) {
        return ByteBuffer.allocate(PREFIX_BYTES).put(kind).putLong(number).array();
    }

    private static byte[] successorOf(byte[] prefix) {
        return new BigInteger(prefix).add(BigInteger.ONE).toByteArray();
    }
}
