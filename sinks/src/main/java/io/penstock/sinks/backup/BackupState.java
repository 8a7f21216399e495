package io.penstock.sinks.backup;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of the backup.
 *
 * @param seeded whether the copy comes from the backup itself, and so is not written to it
 * @param copied the copy's files, until the log begins
 * @param draft from then on
 */
record BackupState(
        int format,
        String lineage,
        boolean seeded,
        List<FileEntry> copied,
        @JsonSetter(nulls = Nulls.SET) @Nullable Draft draft) {
    static final int FORMAT = 1;

    static BackupState initial(String lineage, boolean seeded) {
        return new BackupState(FORMAT, lineage, seeded, List.of(), null);
    }

    /** The first of the stored ones. Where each subtask stores one, they are alike. */
    static BackupState restore(Iterable<byte[]> stored, BackupState initial) throws IOException {
        Iterator<byte[]> states = stored.iterator();
        return states.hasNext()
                ? Json.read(states.next(), BackupState.class, FORMAT, "the backup's state in the checkpoint")
                : initial;
    }
}
