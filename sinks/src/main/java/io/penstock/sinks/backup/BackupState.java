package io.penstock.sinks.backup;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.sinks.backup.window.Draft;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of the backup.
 *
 * @param copied the first copy's files, until the log begins
 * @param draft the open window, from then on
 */
record BackupState(
        int format,
        List<FileEntry> copied,
        @JsonSetter(nulls = Nulls.SET) @Nullable Draft draft) {
    static final int FORMAT = 3;

    /** A draft of this format has everything in files. */
    private static final int OLDEST_FORMAT = 2;

    static BackupState read(byte[] bytes) {
        try {
            return bytes.length == 0
                    ? new BackupState(FORMAT, List.of(), null)
                    : Json.read(
                            bytes,
                            BackupState.class,
                            Json.formatOf(bytes) == OLDEST_FORMAT ? OLDEST_FORMAT : FORMAT,
                            "the backup's state in the checkpoint");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
