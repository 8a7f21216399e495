package io.penstock.cli.verify;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Binary;
import io.penstock.model.codec.Digest;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.SpillQueue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Brings together, by key, what several sides say of their rows, whatever order each gives them in. Entries go to disk in
 * parts, and a part that is too large for memory is divided again.
 */
public final class Pairing implements AutoCloseable {
    private static final int PART_BITS = 4;
    private static final long MAX_PART_BYTES = HeapShare.COMPARISON.bytes();
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final Path directory;
    private final int depth;
    private final SpillQueue[] parts = new SpillQueue[1 << PART_BITS];
    private final long[] partBytes = new long[parts.length];

    /** What one side said of a key. */
    public record Entry(int side, Row digest) {}

    public Pairing(Path spillDirectory) {
        this(spillDirectory, 0);
    }

    private Pairing(Path directory, int depth) {
        this.directory = directory;
        this.depth = depth;
        Arrays.setAll(parts, part -> new SpillQueue(directory, 0));
    }

    /** Serves a table without a key: a sum of these numbers does not depend on the rows' order, and counts each duplicate. */
    public static BigInteger summand(Row row) {
        return new BigInteger(1, digest(row).cell(0));
    }

    private static Row digest(Row row) {
        try {
            return new Row(new byte[][] {Digest.sha256(Binary.toBytes(row, Row::write))});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void add(int side, RowKey key, Row row) {
        add(new Element.Write(side, key, Move.NONE, digest(row), null));
    }

    /** Can be called once. A key's entries are in the order in which they were added. */
    public void forEach(BiConsumer<RowKey, List<Entry>> action) {
        for (int part = 0; part < parts.length; part++) {
            if (partBytes[part] > MAX_PART_BYTES && (depth + 2) * PART_BITS <= Integer.SIZE) {
                try (Pairing finer = new Pairing(directory, depth + 1)) {
                    drain(part, finer::add);
                    finer.forEach(action);
                }
            } else {
                Map<RowKey, List<Entry>> entries = new LinkedHashMap<>();
                drain(
                        part,
                        write -> entries.computeIfAbsent(write.key(), key -> new ArrayList<>(2))
                                .add(new Entry((int) write.sequence(), requireNonNull(write.row()))));
                entries.forEach(action);
            }
        }
    }

    @Override
    public void close() {
        Arrays.stream(parts).forEach(SpillQueue::close);
    }

    private void add(Element.Write write) {
        int part = ((write.key().hashCode() * 0x9E37_79B9) << (depth * PART_BITS)) >>> (Integer.SIZE - PART_BITS);
        parts[part].add(write);
        partBytes[part] += ENTRY_OVERHEAD_BYTES + write.key().sizeBytes();
    }

    private void drain(int part, Consumer<Element.Write> action) {
        for (Element next = parts[part].poll(); next != null; next = parts[part].poll()) {
            action.accept((Element.Write) next);
        }
    }
}
