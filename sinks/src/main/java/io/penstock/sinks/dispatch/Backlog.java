package io.penstock.sinks.dispatch;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Binary;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.stream.SpillFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that one scope's destinations may yet need: those that its worker has not taken, and those that it has taken since its last sync. Those that are
 * journalled are on disk as well, so that they can be given again after a failure. The caller guards it against other threads.
 */
final class Backlog implements AutoCloseable {
    private static final long SEGMENT_BYTES = 16L << 20;
    /** So little is not worth a file, which a quiet scope would otherwise need after each sync. */
    private static final int INLINE_BYTES = 8192;

    private static final int ENTRY_OVERHEAD_BYTES = 128;

    /**
     * A block's bytes.
     *
     * @param file null if they are inline
     * @param plain whether it holds only what transactions are made of, which a checkpoint can store
     */
    private record Journalled(byte[] inline, @Nullable FileChannel file, long offset, int length, boolean plain) {}

    private record Entry(
            Block block, boolean onHeap, @Nullable Journalled journalled) {
        Entry offHeap() {
            return new Entry(block.withElements(List.of(), 0), false, journalled);
        }

        long diskBytes() {
            return journalled == null ? 0 : ENTRY_OVERHEAD_BYTES + journalled.length();
        }
    }

    private final Path directory;
    private final Deque<Entry> taken = new ArrayDeque<>();
    private final Deque<Entry> untaken = new ArrayDeque<>();
    private final Deque<FileChannel> segments = new ArrayDeque<>();
    private long segmentEnd;
    private long inlineBytes;
    private long heapBytes;
    private long heapElements;
    private long diskBytes;

    Backlog(Path directory) {
        this.directory = directory;
    }

    /** A block must be journalled, kept on the heap, or both. */
    void add(Block block, boolean journal, boolean onHeap) {
        Entry entry = new Entry(block, true, journal ? write(block.elements()) : null);
        untaken.add(onHeap ? entry : entry.offHeap());
        count(untaken.getLast(), 1);
    }

    @Nullable
    Block take() {
        Entry entry = untaken.poll();
        if (entry == null) {
            return null;
        }
        count(entry, -1);
        Journalled journalled = entry.journalled();
        if (journalled != null) {
            taken.add(entry.offHeap());
        }
        return entry.onHeap() ? entry.block() : entry.block().withElements(decode(read(requireNonNull(journalled))), 0);
    }

    /** Forgets the blocks that have been taken, which are not needed after a sync. */
    void forgetTaken() {
        taken.stream()
                .map(Entry::journalled)
                .filter(Objects::nonNull)
                .forEach(block -> inlineBytes -= block.inline().length);
        taken.clear();
        FileChannel needed = untaken.stream()
                .map(Entry::journalled)
                .filter(Objects::nonNull)
                .map(Journalled::file)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        while (!segments.isEmpty() && !segments.element().equals(needed)) {
            close(segments.remove());
        }
    }

    /** Has the blocks that were taken be taken again, after a failure. */
    void rewind() {
        while (!taken.isEmpty()) {
            untaken.addFirst(taken.removeLast());
            count(untaken.element(), 1);
        }
    }

    /** Frees the heap of the blocks, which must all be journalled. */
    void leaveHeap() {
        for (int left = untaken.size(); left > 0; left--) {
            untaken.add(untaken.remove().offHeap());
        }
        heapBytes = 0;
        heapElements = 0;
    }

    int untakenBlocks() {
        return untaken.size();
    }

    boolean isEmpty() {
        return taken.isEmpty() && untaken.isEmpty();
    }

    /** This and the next two count only what has not been taken. */
    long heapBytes() {
        return heapBytes;
    }

    long heapElements() {
        return heapElements;
    }

    long diskBytes() {
        return diskBytes;
    }

    /** Returns all of its elements, encoded; empty if they are too many, or if a checkpoint cannot hold their kinds. */
    Optional<byte[]> toBytes(long maxBytes) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        List<Entry> all = diskBytes > maxBytes
                ? List.of()
                : Stream.concat(taken.stream(), untaken.stream()).toList();
        if (diskBytes > maxBytes
                || all.stream().mapToLong(Entry::diskBytes).sum() > maxBytes
                || !all.stream()
                        .allMatch(entry -> requireNonNull(entry.journalled()).plain())) {
            return Optional.empty();
        }
        all.forEach(entry -> bytes.writeBytes(read(requireNonNull(entry.journalled()))));
        return Optional.of(bytes.toByteArray());
    }

    static List<Element> decode(byte[] bytes) {
        List<Element> elements = new ArrayList<>();
        decode(bytes, elements::add);
        return elements;
    }

    static void decode(byte[] bytes, Consumer<Element> elements) {
        try {
            for (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes)); in.available() > 0; ) {
                elements.accept(ElementCodec.read(in));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The backlog is empty afterwards, and can be used again. */
    @Override
    public void close() {
        untaken.clear();
        forgetTaken();
        heapBytes = 0;
        heapElements = 0;
        diskBytes = 0;
        inlineBytes = 0;
    }

    private void count(Entry entry, int sign) {
        heapBytes += sign * entry.block().heapBytes();
        heapElements += (long) sign * entry.block().elements().size();
        diskBytes += sign * entry.diskBytes();
    }

    private Journalled write(List<Element> elements) {
        try {
            byte[] bytes = Binary.toBytes(elements, (all, out) -> {
                for (Element element : all) {
                    ElementCodec.write(element, out);
                }
            });
            boolean plain = elements.stream().allMatch(Backlog::isPlain);
            if (inlineBytes + bytes.length <= INLINE_BYTES) {
                inlineBytes += bytes.length;
                return new Journalled(bytes, null, 0, bytes.length, plain);
            }
            if (segments.isEmpty() || segmentEnd >= SEGMENT_BYTES) {
                segments.add(SpillFile.open(directory));
                segmentEnd = 0;
            }
            long offset = segmentEnd;
            segmentEnd = SpillFile.write(segments.getLast(), ByteBuffer.wrap(bytes), offset);
            return new Journalled(new byte[0], segments.getLast(), offset, bytes.length, plain);
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    private static boolean isPlain(Element element) {
        return switch (element.kind()) {
            case BEGIN, WRITE, TRUNCATE, HORIZON, COMMIT, ADVANCE, LINKING -> true;
            case SCHEMA, COPY_START, COPIED, CHUNK_END, NOTE -> false;
            case CHANGE, DEPARTURE, ARCHIVED_KEY, RESUME, MARKER, LINKED_CHANGE, STRUCTURE -> throw element.misplaced();
        };
    }

    private byte[] read(Journalled block) {
        try {
            FileChannel file = block.file();
            return file == null ? block.inline() : SpillFile.read(file, block.offset(), block.length());
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    private void close(FileChannel segment) {
        try {
            segment.close();
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }
}
