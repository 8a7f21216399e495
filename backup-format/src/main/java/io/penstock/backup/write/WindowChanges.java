package io.penstock.backup.write;

import io.penstock.backup.DataFiles;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A window's changes on their way to its files. While they are few they stay as they are, so that a checkpoint can carry them. */
final class WindowChanges {
    private static final long MAX_HELD_BYTES = HeapShare.BACKUP_FILES.bytes() / 4;
    private static final int CHANGE_OVERHEAD_BYTES = 48;

    private record Held(TablePlan table, List<StoredChange> changes) {}

    private final DataFiles files;
    private final Map<Long, Held> held = new LinkedHashMap<>();

    // Past the limit, files are being built, and nothing is held.
    private long bytes;

    WindowChanges(DataFiles files) {
        this.files = files;
    }

    void add(TablePlan table, StoredChange change) {
        if (bytes > MAX_HELD_BYTES) {
            files.addChange(table, change);
            return;
        }
        held.computeIfAbsent(table.id(), id -> new Held(table, new ArrayList<>()))
                .changes()
                .add(change);
        bytes += CHANGE_OVERHEAD_BYTES + change.row().heapBytes();
        if (bytes > MAX_HELD_BYTES) {
            passOn();
        }
    }

    /** Returns once every change is in a stored file. */
    void store() {
        passOn();
        files.finish();
        bytes = 0;
    }

    /** Stores the changes if they are many, and gives them otherwise. */
    Map<TablePlan, List<StoredChange>> storeOrGive() {
        if (bytes > MAX_HELD_BYTES) {
            store();
        }
        return held.values().stream().collect(Collectors.toMap(Held::table, Held::changes));
    }

    private void passOn() {
        held.values().forEach(own -> own.changes().forEach(change -> files.addChange(own.table(), change)));
        held.clear();
    }
}
