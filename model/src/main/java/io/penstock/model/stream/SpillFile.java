package io.penstock.model.stream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A temporary file for what does not fit on the heap. */
public final class SpillFile {
    /** The JDK copies what it reads or writes at once into a native buffer, which the thread then keeps. */
    private static final int PIECE_BYTES = 1 << 20;

    private SpillFile() {}

    /** On POSIX systems the file is unlinked at once, so that not even kill -9 leaves it behind. */
    public static FileChannel open(Path directory) throws IOException {
        return FileChannel.open(
                Files.createTempFile(directory, "penstock-", ".spill"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** Returns the offset after the bytes. */
    public static long write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        long end = offset;
        while (bytes.hasRemaining()) {
            int written = file.write(bytes.slice(bytes.position(), Math.min(bytes.remaining(), PIECE_BYTES)), end);
            bytes.position(bytes.position() + written);
            end += written;
        }
        return end;
    }

    public static byte[] read(FileChannel file, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int at = 0, count; at < length; at += count) {
            count = file.read(ByteBuffer.wrap(bytes, at, Math.min(length - at, PIECE_BYTES)), offset + at);
            if (count < 0) {
                throw new IOException("The spill file ended early");
            }
        }
        return bytes;
    }

    /** Reads from the file's position on, and moves that. It reads no more than it is asked for. */
    static InputStream input(FileChannel file) {
        return new FilterInputStream(Channels.newInputStream(file)) {
            @Override
            public int read(byte[] into, int offset, int most) throws IOException {
                return in.read(into, offset, Math.min(most, PIECE_BYTES));
            }
        };
    }

    /** Writes from the file's position on, and moves that. */
    static OutputStream output(FileChannel file) {
        return new FilterOutputStream(Channels.newOutputStream(file)) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                file.position(SpillFile.write(file, ByteBuffer.wrap(bytes, offset, length), file.position()));
            }
        };
    }

    public static PenstockException failure(Path directory, IOException cause) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot use a temporary file in %s (%s). Make room there, or set the Flink option io.tmp.dirs."
                        .formatted(directory, cause),
                cause);
    }
}
