package io.penstock.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.model.codec.Digest;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

public final class Hashes {
    private Hashes() {}

    static String sha256(byte[] bytes) {
        return HexFormat.of().formatHex(Digest.sha256(bytes));
    }

    /** Returns what a window's last file says of its end, its anchors and all its other files. */
    public static String closing(String end, List<SchemaRecord> schemas, List<FileEntry> others) {
        return sha256(Stream.of(
                        Stream.of(end),
                        schemas.stream().map(SchemaRecord::anchor),
                        others.stream().map(FileEntry::sha256))
                .flatMap(lines -> lines)
                .collect(joining("\n"))
                .getBytes(UTF_8));
    }
}
