package io.penstock.sinks.backup;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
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
    static final int FORMAT = 2;

    /** Format 1, whose draft holds no commits back. */
    private record First(
            String lineage,
            boolean seeded,
            List<FileEntry> copied,
            @JsonSetter(nulls = Nulls.SET) @Nullable FirstDraft draft) {}

    private record FirstDraft(Manifest manifest, long firstAdvanceMillis, boolean endIsRecorded) {}

    static BackupState initial(String lineage, boolean seeded) {
        return new BackupState(FORMAT, lineage, seeded, List.of(), null);
    }

    /** The first of the stored ones. Where each subtask stores one, they are alike. */
    static BackupState restore(Iterable<byte[]> stored, BackupState initial) throws IOException {
        Iterator<byte[]> states = stored.iterator();
        return states.hasNext() ? read(states.next()) : initial;
    }

    private static BackupState read(byte[] bytes) throws IOException {
        if (Json.formatOf(bytes) != 1) {
            return Json.read(bytes, BackupState.class, FORMAT, "the backup's state in the checkpoint");
        }
        First state = Json.read(bytes, First.class);
        FirstDraft draft = state.draft();
        return new BackupState(
                FORMAT,
                state.lineage(),
                state.seeded(),
                state.copied(),
                draft == null
                        ? null
                        : new Draft(draft.manifest(), draft.firstAdvanceMillis(), draft.endIsRecorded(), List.of()));
    }
}
