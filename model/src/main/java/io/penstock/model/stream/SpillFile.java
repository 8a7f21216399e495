package io.penstock.model.stream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A temporary file for what does not fit on the heap. */
public final class SpillFile {
    private SpillFile() {}

    /** On POSIX systems it is unlinked at once, so that not even kill -9 leaves it behind. */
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
            end += file.write(bytes, end);
        }
        return end;
    }

    public static byte[] read(FileChannel file, long offset, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(new byte[length]);
        while (bytes.hasRemaining()) {
            if (file.read(bytes, offset + bytes.position()) < 0) {
                throw new IOException("The spill file ended early");
            }
        }
        return bytes.array();
    }

    public static PenstockException failure(Path directory, IOException cause) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot use a temporary file in %s (%s). Make room there, or set the Flink option io.tmp.dirs."
                        .formatted(directory, cause),
                cause);
    }
}
