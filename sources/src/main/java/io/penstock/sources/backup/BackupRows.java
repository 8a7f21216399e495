package io.penstock.sources.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Damage;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.Seed;
import io.penstock.sources.engine.StoredRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the files of a copy or a compaction. Each is checked again as it is read. */
public final class BackupRows implements StoredRows {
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

    /** The manifest's files of rows, for the tables of the scope. */
    public static List<Seed.StoredFile> filesOf(Manifest base, Scope scope) {
        Map<String, Long> ids = scope.tables().stream()
                .collect(Collectors.toMap(table -> table.name().toString(), TablePlan::id));
        return base.filesOf(FileEntry.Kind.ROWS).stream()
                .filter(file -> ids.containsKey(file.table()))
                .map(file -> new Seed.StoredFile(
                        requireNonNull(ids.get(file.table())),
                        new String(
                                Json.write(new Entry(Entry.FORMAT, base.origin().lineage(), file)), UTF_8)))
                .toList();
    }

    @Override
    public Iterator<Row> read(TablePlan table, String text) {
        Iterator<Row> rows;
        try {
            Entry entry = Json.read(text.getBytes(UTF_8), Entry.class, Entry.FORMAT, "a split in the checkpoint");
            rows = backup.rowsOf(entry.file(), entry.lineage(), table.output().columnNames());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Damage damage) {
            throw refusal(damage);
        }
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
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

    private PenstockException refusal(Damage damage) {
        return damage.refusal(
                backup.location(), "It passed the guard when this run began, and the target has only a part of it.");
    }

    @Override
    public void close() {
        backup.close();
    }
}
