package io.penstock.sources.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.StoredRows;
import io.penstock.sources.plan.Seed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads the files of a copy or a compaction. Each is checked again as it is read. */
public final class BackupRows implements StoredRows {
    /** JSON never holds this character. */
    private static final String SEPARATOR = "\0";

    private final Backup backup;

    /** What a split says of its file. Checkpoints hold it. */
    private record Entry(int format, String lineage, FileEntry file) {
        static final int FORMAT = 1;
    }

    private BackupRows(Backup backup) {
        this.backup = backup;
    }

    public static StoredRows.Factory from(BackupAccess access) {
        return () -> new BackupRows(access.open());
    }

    /** Returns the manifest's files of rows, for the tables of the scope. Those of a copy-only table make one chunk. */
    public static List<Seed.StoredFile> filesOf(Manifest base, Scope scope) {
        Map<String, List<String>> byTable = new HashMap<>();
        for (FileEntry file : base.filesOf(FileEntry.Kind.ROWS)) {
            byTable.computeIfAbsent(file.table(), first -> new ArrayList<>())
                    .add(new String(
                            Json.write(new Entry(Entry.FORMAT, base.origin().lineage(), file)), UTF_8));
        }
        List<Seed.StoredFile> chunks = new ArrayList<>();
        for (TablePlan table : scope.tables()) {
            List<String> files = base.table(table.id())
                    .map(stored -> byTable.get(stored.label()))
                    .orElse(List.of());
            (table.copyOnly() && !files.isEmpty() ? List.of(String.join(SEPARATOR, files)) : files)
                    .forEach(entry -> chunks.add(new Seed.StoredFile(table.id(), entry)));
        }
        return chunks;
    }

    /** One file at a time is held in memory. */
    @Override
    public Iterator<Row> read(TablePlan table, String text) {
        Iterator<String> files = List.of(text.split(SEPARATOR, -1)).iterator();
        return new Iterator<>() {
            private Iterator<Row> rows = readFile(table, files.next());

            @Override
            public boolean hasNext() {
                while (!rows.hasNext() && files.hasNext()) {
                    rows = readFile(table, files.next());
                }
                return rows.hasNext();
            }

            @Override
            public Row next() {
                try {
                    return rows.next();
                } catch (Damage damage) {
                    throw refusal(damage);
                }
            }
        };
    }

    private Iterator<Row> readFile(TablePlan table, String text) {
        try {
            Entry entry = Json.read(
                    text.getBytes(UTF_8), Entry.class, Entry.FORMAT, "the checkpoint's record of a backup file");
            return backup.rowsOf(entry.file(), entry.lineage(), table);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Damage damage) {
            throw refusal(damage);
        }
    }

    private PenstockException refusal(Damage damage) {
        return damage.refusal(
                backup.location(), "It was intact when this run began, and the target has only a part of it.");
    }

    @Override
    public void close() {
        backup.close();
    }
}
