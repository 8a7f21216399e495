package io.penstock.sinks.stream.lines;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;

/** Where committed lines go. It is only ever appended to. */
interface Outlet {
    /** Returns how many bytes it has been given. */
    long length() throws IOException;

    /** Appends the rest of the batch, after so many bytes. */
    void append(Path batch, long skipped) throws IOException;

    /** Returns the file in which all of its lines can be read again, if there is one. */
    Optional<Path> file();

    /** Gives whole lines to each write, since a process that is killed stops between two writes far more often than inside one. */
    static void copy(Path batch, long skipped, OutputStream out) throws IOException {
        try (Lines lines = new Lines(batch, skipped)) {
            for (byte[] piece = lines.nextPiece(); piece.length > 0; piece = lines.nextPiece()) {
                out.write(piece);
            }
        }
    }
}
