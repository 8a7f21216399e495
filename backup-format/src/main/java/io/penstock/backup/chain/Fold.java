package io.penstock.backup.chain;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.SpillQueue;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies any number of changes to any number of rows, in bounded memory. Rows keep their order while the changes fit in it. */
final class Fold implements AutoCloseable {
    private static final int PARTS = 16;
    /** Changes that still do not fit at this depth are to few keys, and collapse. */
    private static final int MAX_DEPTH = 4;

    private static final int CHANGE_OVERHEAD_BYTES = 160;

    private final Path spillDirectory;
    private final long maxHeapBytes;
    private final int depth;
    private final SpillQueue changes;
    private long heapBytes;

    /**
     * What a key's changes come to.
     *
     * @param row null for a delete
     * @param needsRow whether they are all partial updates, even if together they give every cell
     */
    private record Net(@Nullable Row row, boolean needsRow) {
        Net then(Net later) {
            Row patch = later.row;
            return !later.needsRow || patch == null
                    ? later
                    : row == null ? this : new Net(patch.filledFrom(row), needsRow);
        }
    }

    /** Gives keys and their rows. */
    interface Rows {
        void forEach(BiConsumer<RowKey, Row> rows);
    }

    /** Hears a row, and the other with its key if there is one. */
    interface Pairs {
        void accept(RowKey key, Row own, @Nullable Row other);
    }

    Fold(Path spillDirectory, long maxHeapBytes) {
        this(spillDirectory, maxHeapBytes, 0);
    }

    private Fold(Path spillDirectory, long maxHeapBytes, int depth) {
        this.spillDirectory = spillDirectory;
        this.maxHeapBytes = maxHeapBytes;
        this.depth = depth;
        this.changes = new SpillQueue(spillDirectory, 0);
    }

    /** Changes must come in the source's order. The row is null for a delete, and may be partial. */
    void add(RowKey key, @Nullable Row row) {
        changes.add(new Write(0, key, Move.STAYS, row, null));
        heapBytes += CHANGE_OVERHEAD_BYTES + key.sizeBytes() + (row == null ? 0 : row.heapBytes());
    }

    void applyTo(Rows before, BiConsumer<RowKey, Row> after) {
        forEachPart(before, (net, rows) -> {
            rows.forEach((key, row) -> {
                Net change = net.remove(key);
                Row result =
                        change == null ? row : new Net(row, false).then(change).row();
                if (result != null) {
                    after.accept(key, result);
                }
            });
            // A partial update that finds no row is from before the copy saw that row gone.
            net.forEach((key, change) -> {
                if (change.row() != null && !change.needsRow()) {
                    after.accept(key, change.row());
                }
            });
        });
    }

    /** Pairs each added row with the first of the others that has its key. Only whole rows may have been added. */
    void pairWith(Rows others, Pairs pairs) {
        forEachPart(others, (net, rows) -> {
            rows.forEach((key, other) -> {
                Net own = net.remove(key);
                if (own != null) {
                    pairs.accept(key, requireNonNull(own.row()), other);
                }
            });
            net.forEach((key, own) -> pairs.accept(key, requireNonNull(own.row()), null));
        });
    }

    @Override
    public void close() {
        changes.close();
    }

    /** Gives the changes in parts that fit in memory, each with the rows that can have its keys. */
    private void forEachPart(Rows before, BiConsumer<Map<RowKey, Net>, Rows> work) {
        if (heapBytes <= maxHeapBytes || depth == MAX_DEPTH) {
            Map<RowKey, Net> net = new LinkedHashMap<>();
            drain(changes, (key, row) -> net.merge(key, new Net(row, row != null && row.isPartial()), Net::then));
            work.accept(net, before);
            return;
        }
        List<Fold> parts = Stream.generate(() -> new Fold(spillDirectory, maxHeapBytes, depth + 1))
                .limit(PARTS)
                .toList();
        List<SpillQueue> rows = Stream.generate(() -> new SpillQueue(spillDirectory, 0))
                .limit(PARTS)
                .toList();
        try {
            drain(changes, (key, row) -> parts.get(partOf(key)).add(key, row));
            before.forEach((key, row) -> rows.get(partOf(key)).add(new Write(0, key, Move.STAYS, row, null)));
            for (int part = 0; part < PARTS; part++) {
                SpillQueue own = rows.get(part);
                parts.get(part)
                        .forEachPart(each -> drain(own, (key, row) -> each.accept(key, requireNonNull(row))), work);
            }
        } finally {
            parts.forEach(Fold::close);
            rows.forEach(SpillQueue::close);
        }
    }

    /** Each depth goes by other bits of the scrambled hash. */
    private int partOf(RowKey key) {
        return (int) ((key.hashCode() * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - 4 * (depth + 1))) & (PARTS - 1);
    }

    private static void drain(SpillQueue queue, BiConsumer<RowKey, @Nullable Row> each) {
        for (Write next = (Write) queue.poll(); next != null; next = (Write) queue.poll()) {
            each.accept(next.key(), next.row());
        }
    }
}
