package io.penstock.sources.mysql.shared.position;

import io.penstock.model.codec.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Where a position lies in one server's own files. A server that was reset, or put back from a backup, gives its old GTIDs
 * to new transactions; but it cannot have the same file, made at the same time and as long as it was.
 *
 * @param file empty if it is not known yet
 * @param fileSeconds when the file was made; zero if that is not known yet
 */
public record Bookmark(String server, String file, long offset, long fileSeconds) {
    public static long numberOf(String file) {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }

    public static Bookmark read(DataInput in) throws IOException {
        return new Bookmark(Binary.readText(in), Binary.readText(in), in.readLong(), in.readLong());
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeText(server, out);
        Binary.writeText(file, out);
        out.writeLong(offset);
        out.writeLong(fileSeconds);
    }
}
