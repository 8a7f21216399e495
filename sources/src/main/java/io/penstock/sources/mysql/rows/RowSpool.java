package io.penstock.sources.mysql.rows;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.SpillFile;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.value.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's row events, kept until its outcome is known: the binlog holds prepared XA transactions, and work that a
 * savepoint undid. Past a bound they wait in a temporary file.
 */
public final class RowSpool implements AutoCloseable {
    private static final int MAX_HEAP_BYTES = 1 << 20;
    private static final int PARKED_HEAP_BYTES = 8 << 10;
    private static final int HEADER_BYTES = 2 * Integer.BYTES + 1;

    private final Path directory;
    private final List<TableLayout> layouts = new ArrayList<>();
    private final Map<TableLayout, Integer> layoutNumbers = new HashMap<>();
    // The events are those in the file, and then those in the tail.
    private ByteBuffer tail = ByteBuffer.wrap(new byte[PARKED_HEAP_BYTES]);
    private @Nullable FileChannel file;
    private long fileBytes;

    public RowSpool(Path directory) {
        this.directory = directory;
    }

    public long size() {
        return fileBytes + tail.position();
    }

    public void add(TableLayout layout, Event event) {
        Bytes body = event.body();
        int number = layoutNumbers.computeIfAbsent(layout, unknown -> layouts.size());
        if (number == layouts.size()) {
            layouts.add(layout);
        }
        long needed = (long) tail.position() + HEADER_BYTES + body.remaining();
        if (needed > tail.capacity()) {
            tail = ByteBuffer.wrap(new byte[(int) Math.min(2 * needed, MAX_HEAP_BYTES + HEADER_BYTES)])
                    .put(tail.flip());
        }
        tail.putInt(number).put((byte) event.code()).putInt(body.remaining());
        ByteBuffer bytes = ByteBuffer.wrap(body.array(), body.position(), body.remaining());
        if (needed > MAX_HEAP_BYTES) {
            spill(tail.flip());
            spill(bytes);
            tail.clear();
        } else {
            tail.put(bytes);
        }
    }

    /** Undoes what was added since the spool had that size. */
    public void cutTo(long size) {
        fileBytes = Math.min(fileBytes, size);
        tail.position((int) (size - fileBytes));
    }

    /** Readies the spool for a long wait among many others. */
    public void park() {
        if (tail.position() > PARKED_HEAP_BYTES) {
            spill(tail.flip());
            tail.clear();
        }
        tail = ByteBuffer.wrap(new byte[PARKED_HEAP_BYTES]).put(tail.flip());
    }

    /** Returns how many rows of the scope there were. */
    public long deliver(LogReader.Listener listener) {
        long rows = 0;
        for (long at = 0; at < fileBytes; ) {
            ByteBuffer header = read(at, HEADER_BYTES);
            int length = header.getInt(HEADER_BYTES - Integer.BYTES);
            rows += layouts.get(header.getInt())
                    .deliver(
                            header.get() & 0xFF,
                            new Bytes(read(at + HEADER_BYTES, length).array(), 0, length),
                            listener);
            at += HEADER_BYTES + length;
        }
        for (ByteBuffer events = tail.duplicate().flip(); events.hasRemaining(); ) {
            TableLayout layout = layouts.get(events.getInt());
            int code = events.get() & 0xFF;
            int end = events.getInt() + events.position();
            rows += layout.deliver(code, new Bytes(tail.array(), events.position(), end), listener);
            events.position(end);
        }
        return rows;
    }

    /** Leaves the spool empty, and fit for the next transaction. */
    @Override
    public void close() {
        cutTo(0);
        layouts.clear();
        layoutNumbers.clear();
        try {
            if (file != null) {
                file.close();
                file = null;
            }
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    private void spill(ByteBuffer bytes) {
        try {
            if (file == null) {
                file = SpillFile.open(directory);
            }
            fileBytes = SpillFile.write(file, bytes, fileBytes);
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }

    private ByteBuffer read(long at, int length) {
        try {
            return ByteBuffer.wrap(SpillFile.read(requireNonNull(file), at, length));
        } catch (IOException e) {
            throw SpillFile.failure(directory, e);
        }
    }
}
