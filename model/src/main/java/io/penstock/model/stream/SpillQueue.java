package io.penstock.model.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.memory.HeapShare;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A queue of elements that never blocks: past its memory bound it goes on in a temporary file. It is not thread-safe. */
public final class SpillQueue implements AutoCloseable {
    /** What one batch of the log, or one chunk, may hold on the heap. */
    public static final long BATCH_HEAP_BYTES = HeapShare.BATCH.bytes();

    private static final int ELEMENT_OVERHEAD_BYTES = 112;
    private static final int BLOCK_BYTES = 256 * 1024;
    /** An element of this size always waits on disk, or each queue on its way could hold one. */
    private static final long LARGE_BYTES = HeapShare.STEP.bytes();
    /** Stands in the place of a block's length, ahead of an element that is by itself. */
    private static final int ALONE = -1;

    private final Path directory;
    private final long maxHeapBytes;

    // The elements are in this order: the head, then blocks in the file, then the block that is being filled.
    private final Deque<Element> head = new ArrayDeque<>();
    private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
    private final DataOutputStream tailWriter = new DataOutputStream(tail);
    private @Nullable FileChannel file;
    private long readOffset;
    private long writeOffset;
    private long headBytes;

    public SpillQueue(Path directory, long maxHeapBytes) {
        this.directory = directory;
        this.maxHeapBytes = maxHeapBytes;
    }

    public void add(Element element) {
        boolean isLarge = heapBytes(element) > LARGE_BYTES;
        if (headBytes < maxHeapBytes && !hasSpilled() && !isLarge) {
            addToHead(element);
            return;
        }
        try {
            if (heapBytes(element) > BLOCK_BYTES) {
                writeAlone(element);
                return;
            }
            ElementCodec.write(element, tailWriter);
            if (tail.size() >= BLOCK_BYTES) {
                writeBlock();
            }
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    public @Nullable Element peek() {
        while (head.isEmpty() && hasSpilled()) {
            try {
                refill();
            } catch (IOException e) {
                throw SpillFile.failure(directory, e);
            }
        }
        return head.peek();
    }

    public @Nullable Element poll() {
        Element next = peek();
        if (next != null) {
            headBytes -= heapBytes(head.remove());
        }
        return next;
    }

    public void clear() {
        head.clear();
        tail.reset();
        headBytes = 0;
        readOffset = 0;
        writeOffset = 0;
    }

    /** Returns whether more elements would go to disk. */
    public boolean isFull() {
        return headBytes >= maxHeapBytes || hasSpilled();
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    private boolean hasSpilled() {
        return readOffset < writeOffset || tail.size() > 0;
    }

    private void addToHead(Element element) {
        head.add(element);
        headBytes += heapBytes(element);
    }

    private void writeBlock() throws IOException {
        if (file == null) {
            file = SpillFile.open(directory);
        }
        ByteBuffer block = ByteBuffer.allocate(Integer.BYTES + tail.size())
                .putInt(tail.size())
                .put(takeTail())
                .flip();
        writeOffset = SpillFile.write(file, block, writeOffset);
    }

    /** Writes the element without a copy of it on the heap. */
    private void writeAlone(Element element) throws IOException {
        writeBlock();
        FileChannel channel = requireNonNull(file).position(writeOffset);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(SpillFile.output(channel)));
        out.writeInt(ALONE);
        ElementCodec.write(element, out);
        out.flush();
        writeOffset = channel.position();
    }

    private void readAlone() throws IOException {
        FileChannel channel = requireNonNull(file).position(readOffset);
        addToHead(ElementCodec.read(new DataInputStream(SpillFile.input(channel))));
        readOffset = channel.position();
    }

    private void refill() throws IOException {
        byte[] block;
        if (readOffset == writeOffset) {
            block = takeTail();
        } else {
            int length = ByteBuffer.wrap(readFile(Integer.BYTES)).getInt();
            if (length == ALONE) {
                readAlone();
            }
            block = readFile(Math.max(length, 0));
        }
        if (file != null && readOffset == writeOffset) {
            readOffset = 0;
            writeOffset = 0;
            file.truncate(0);
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(block));
        while (in.available() > 0) {
            addToHead(ElementCodec.read(in));
        }
    }

    private byte[] takeTail() {
        byte[] block = tail.toByteArray();
        tail.reset();
        return block;
    }

    private byte[] readFile(int length) throws IOException {
        byte[] bytes = SpillFile.read(requireNonNull(file), readOffset, length);
        readOffset += length;
        return bytes;
    }

    /** Returns roughly what an element takes on the heap. */
    public static long heapBytes(Element element) {
        return ELEMENT_OVERHEAD_BYTES + (element instanceof Element.Keyed keyed ? keyed.heapBytes() : 0);
    }
}
