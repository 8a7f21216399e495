package io.penstock.sinks.backup;

import io.penstock.backup.DataFiles;
import io.penstock.backup.manifest.Json;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.destination.CopySink;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the first copy's rows to files. A file's entry goes on ahead of the barrier, so a checkpoint lists exactly the chunks that it covers. */
final class BackupCopySink implements CopySink {
    private static final int ROWS_PER_NOTE = 10_000;

    private final BackupSettings settings;
    private final Scope scope;
    private final String lineage;
    private final WaitMeter waits;
    private final Consumer<byte[]> notes;
    private @Nullable BackupAdmin admin;
    private @Nullable DataFiles files;
    private long rows;

    BackupCopySink(BackupSettings settings, Scope scope, String lineage, WaitMeter waits, Consumer<byte[]> notes) {
        this.settings = settings;
        this.scope = scope;
        this.lineage = lineage;
        this.waits = waits;
        this.notes = notes;
    }

    @Override
    public void add(Element.Copied copied) {
        if (!copied.seeded()) {
            files().addRow(scope.table(copied.key().table()), copied.row());
        }
        if (++rows % ROWS_PER_NOTE == 0) {
            notes.accept(Json.write(new CopyNote(lineage, ROWS_PER_NOTE, List.of())));
        }
    }

    @Override
    public long heapBytes() {
        return files == null ? 0 : files.bufferedBytes();
    }

    @Override
    public void flush() {
        if (files != null) {
            files.finish();
        }
    }

    @Override
    public long checkpoint() {
        flush();
        return 0;
    }

    @Override
    public void close() {
        if (files != null) {
            files.close();
        }
        if (admin != null) {
            admin.close();
        }
    }

    private DataFiles files() {
        if (files == null) {
            BackupAdmin opened = new BackupAdmin(settings, waits);
            admin = opened;
            opened.requireLineage(lineage);
            if (opened.tip().isPresent()) {
                throw settings.diverged("its copy is whole, and the checkpoint is from the middle of it");
            }
            files = DataFiles.forCopy(
                    opened.backup(),
                    lineage,
                    file -> notes.accept(Json.write(new CopyNote(lineage, 0, List.of(file)))));
        }
        return files;
    }
}
