package io.penstock.sources.mysql.binlog;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.InflaterInputStream;

/** MySQL compresses whole transactions, and MariaDB single events. */
public final class Compression {
    private static final int END_OF_FIELDS = 0;
    private static final int ALGORITHM_FIELD = 2;
    private static final int ZSTD = 0;
    private static final int NONE = 255;

    private Compression() {}

    /** Unpacks one event at a time, so that a transaction may be of any size. */
    public static void forEachInner(Event transaction, Consumer<Event> events) {
        Bytes body = transaction.body();
        long algorithm = NONE;
        for (long field = body.packed(); field != END_OF_FIELDS; field = body.packed()) {
            Bytes value = body.slice((int) body.packed());
            algorithm = field == ALGORITHM_FIELD ? value.packed() : algorithm;
        }
        if (algorithm != ZSTD && algorithm != NONE) {
            throw Bytes.unreadable("a transaction is compressed with the unknown algorithm " + algorithm);
        }
        try (DataInputStream in = new DataInputStream(
                algorithm == ZSTD ? new BufferedInputStream(new ZstdInputStream(streamOf(body))) : streamOf(body))) {
            for (byte[] header = in.readNBytes(Event.HEADER_BYTES);
                    header.length > 0;
                    header = in.readNBytes(Event.HEADER_BYTES)) {
                int size = BinlogStream.checkedSize(new Bytes(header, Event.SIZE_OFFSET, header.length).unsigned(4));
                byte[] rest = exactly(size - header.length, in);
                byte[] event = Arrays.copyOf(header, size);
                System.arraycopy(rest, 0, event, header.length, rest.length);
                events.accept(Event.read(new Bytes(event, 0, event.length)));
            }
        } catch (IOException e) {
            throw Bytes.unreadable("a compressed transaction is damaged");
        }
    }

    /** The rest of one of MariaDB's compressed events. */
    static Bytes inflate(Bytes packed) {
        int size = BinlogStream.checkedSize(packed.bigEndian(packed.u8() & 7));
        try (InputStream in = new InflaterInputStream(streamOf(packed))) {
            byte[] plain = exactly(size, in);
            return new Bytes(plain, 0, plain.length);
        } catch (IOException e) {
            throw Bytes.unreadable("a compressed event is damaged");
        }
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
