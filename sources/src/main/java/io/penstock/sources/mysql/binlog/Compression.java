package io.penstock.sources.mysql.binlog;

import com.github.luben.zstd.ZstdInputStream;
import com.google.common.io.ByteStreams;
import io.penstock.model.table.RowSize;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** MySQL compresses whole transactions, and MariaDB single events. */
public final class Compression {
    private static final int END_OF_FIELDS = 0;
    private static final int ALGORITHM_FIELD = 2;
    private static final int ZSTD = 0;
    private static final int NONE = 255;

    private Compression() {}

    /**
     * Unpacks one event at a time, so that a transaction may be of any size.
     *
     * @param more what follows the part of its body that the event holds
     */
    static void forEachInner(Event transaction, InputStream more, EventReceiver events) {
        Bytes body = transaction.body();
        long algorithm = NONE;
        for (long field = body.packed(); field != END_OF_FIELDS; field = body.packed()) {
            Bytes value = body.slice((int) body.packed());
            algorithm = field == ALGORITHM_FIELD ? value.packed() : algorithm;
        }
        if (algorithm != ZSTD && algorithm != NONE) {
            throw Bytes.unreadable("a transaction is compressed with the unknown algorithm " + algorithm);
        }
        InputStream packed = new SequenceInputStream(streamOf(body), more);
        try (InputStream in = new BufferedInputStream(algorithm == ZSTD ? new ZstdInputStream(packed) : packed)) {
            for (Event next = readInner(in, events); next != null; next = readInner(in, events)) {
                events.accept(next);
            }
        } catch (IOException e) {
            throw Bytes.unreadable("a compressed transaction is damaged");
        }
    }

    /** Unpacks the rest of one of MariaDB's compressed events. */
    static Bytes inflate(Bytes packed) {
        int size = Event.checkedSize(readPlainSize(packed));
        try (InputStream in = new InflaterInputStream(streamOf(packed))) {
            byte[] plain = exactly(size, in);
            return new Bytes(plain, 0, plain.length);
        } catch (IOException e) {
            throw Bytes.unreadable("a compressed event is damaged");
        }
    }

    /** Acts like {@link #inflate}, but where the rows do not fit, their large values are left out. */
    static Bytes inflateRows(Bytes packed, RowsEvent.Images images, List<ColumnFormat> fields) {
        if (readPlainSize(packed.rest()) <= RowSize.MAX_BYTES) {
            return inflate(packed);
        }
        readPlainSize(packed);
        try (InputStream in = new InflaterInputStream(streamOf(packed))) {
            byte[] kept = OversizedRows.read(new byte[0], in, images, fields);
            return new Bytes(kept, 0, kept.length);
        } catch (IOException e) {
            throw Bytes.unreadable("a compressed event is damaged");
        }
    }

    static long readPlainSize(Bytes packed) {
        return packed.bigEndian(packed.u8() & 7);
    }

    private static @Nullable Event readInner(InputStream in, EventReceiver events) throws IOException {
        in.mark(Event.HEADER_BYTES + Event.START_BYTES);
        byte[] start = in.readNBytes(Event.HEADER_BYTES + Event.START_BYTES);
        in.reset();
        if (start.length == 0) {
            return null;
        }
        long size = Event.sizeOf(new Bytes(start, 0, start.length));
        Event event = Event.read(new Bytes(start, 0, start.length));
        if (size >= Event.LARGE_BYTES && !events.needsAllOf(event, Event.fits(size))) {
            in.skipNBytes(size);
            return event;
        }
        if (size > RowSize.MAX_BYTES && event.kind() == Event.Kind.ROWS) {
            in.skipNBytes(Event.HEADER_BYTES);
            return events.withoutLargeValues(event, ByteStreams.limit(in, size - Event.HEADER_BYTES));
        }
        byte[] whole = exactly(Event.checkedSize(size), in);
        return Event.read(new Bytes(whole, 0, whole.length));
    }

    private static InputStream streamOf(Bytes bytes) {
        return new ByteArrayInputStream(bytes.array(), bytes.position(), bytes.remaining());
    }

    /** It takes only as much memory as there is data, whatever size was claimed. */
    private static byte[] exactly(int size, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(Math.max(0, size));
        if (bytes.length != size) {
            throw new EOFException();
        }
        return bytes;
    }
}
