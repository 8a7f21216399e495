package io.penstock.backup.write;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.ChangesWriter;
import io.penstock.backup.parquet.CommitsWriter;
import io.penstock.backup.parquet.ParquetBuffer;
import io.penstock.backup.parquet.ParquetFile;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.table.TablePlan;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The changes and commits of an open window that are too few for files of their own. A checkpoint carries them, so that it need not finish any file.
 *
 * @param changes by table label, each a file of changes in Base64. It is encrypted if the backup is
 * @param commits a file of commits in the same form; empty if there are none
 */
public record Unstored(Map<String, String> changes, String commits) {
    public static final Unstored NOTHING = new Unstored(Map.of(), "");

    private static final String NAME = "checkpoint";

    static Unstored of(Backup backup, Map<TablePlan, List<StoredChange>> changes, List<StoredCommit> commits) {
        Map<String, String> files = new HashMap<>();
        changes.forEach((table, own) -> {
            ChangesWriter file = new ChangesWriter(table.output().columns(), Map.of());
            own.forEach(file::add);
            files.put(table.name().toString(), text(backup, file));
        });
        CommitsWriter file = new CommitsWriter(Map.of());
        commits.forEach(file::add);
        return new Unstored(files, commits.isEmpty() ? "" : text(backup, file));
    }

    void forEachChange(Backup backup, Manifest draft, BiConsumer<TablePlan, StoredChange> each) {
        Map<String, TablePlan> tables = changes.isEmpty() ? Map.of() : draft.plansByLabel();
        changes.forEach((label, text) -> {
            TablePlan table = requireNonNull(tables.get(label));
            open(backup, text)
                    .readChanges(table.output().columnNames())
                    .forEachRemaining(change -> each.accept(table, change));
        });
    }

    void forEachCommit(Backup backup, Consumer<StoredCommit> each) {
        if (!commits.isEmpty()) {
            open(backup, commits).readCommits().forEachRemaining(each);
        }
    }

    private static String text(Backup backup, ParquetBuffer file) {
        return Base64.getEncoder().encodeToString(backup.encryption().encrypt(NAME, file.finish()));
    }

    private static ParquetFile open(Backup backup, String text) {
        return ParquetFile.open(
                backup.encryption().decrypt(NAME, Base64.getDecoder().decode(text)));
    }
}
