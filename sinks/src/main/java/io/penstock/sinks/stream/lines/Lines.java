package io.penstock.sinks.stream.lines;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** Reads a file's whole lines. It uses no channel, which an interrupt would close half way. */
final class Lines implements AutoCloseable {
    private static final int PIECE_BYTES = 64 << 10;

    private final RandomAccessFile file;
    private long position;

    Lines(Path path, long start) throws IOException {
        this.file = new RandomAccessFile(path.toFile(), "r");
        this.position = start;
    }

    /** Returns the position just after the last line that has been read. */
    long position() {
        return position;
    }

    /** Returns one or more lines, with their ends. Returns empty if no whole line is left, or if the next is longer than any event. */
    byte[] nextPiece() throws IOException {
        long left = Math.min(file.length() - position, Runtime.getRuntime().maxMemory() / 4);
        if (left <= 0) {
            return new byte[0];
        }
        for (long size = PIECE_BYTES; ; size *= 2) {
            byte[] bytes = new byte[(int) Math.min(Math.min(size, left), Integer.MAX_VALUE - Long.BYTES)];
            file.seek(position);
            file.readFully(bytes);
            int end = bytes.length;
            while (end > 0 && bytes[end - 1] != '\n') {
                end--;
            }
            if (end > 0 || size >= left) {
                position += end;
                return Arrays.copyOf(bytes, end);
            }
        }
    }

    /** Each line comes without its end. */
    void forEach(Consumer<byte[]> lines) throws IOException {
        for (byte[] piece = nextPiece(); piece.length > 0; piece = nextPiece()) {
            int start = 0;
            for (int at = 0; at < piece.length; at++) {
                if (piece[at] == '\n') {
                    lines.accept(Arrays.copyOfRange(piece, start, at));
                    start = at + 1;
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
