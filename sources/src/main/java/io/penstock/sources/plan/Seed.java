package io.penstock.sources.plan;

import io.penstock.sources.engine.LogStart;
import java.io.Serializable;
import java.util.List;

/**
 * A start from a backup, in place of a copy from the source. The sinks must have been claimed for its lineage.
 *
 * @param files that hold every row as of the start
 */
public record Seed(List<StoredFile> files, LogStart start, String horizon) implements Serializable {
    public Seed {
        files = List.copyOf(files);
    }

    /** The entry is what {@link StoredRows} reads the file by. */
    public record StoredFile(long table, String entry) implements Serializable {}
}
