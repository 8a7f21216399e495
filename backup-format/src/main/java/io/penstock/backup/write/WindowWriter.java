package io.penstock.backup.write;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.DataFiles;
import io.penstock.backup.Hashes;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.SchemaRecord;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.error.Shell;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The window that is open. Nothing of it is part of the chain until its manifest is published. */
public final class WindowWriter implements AutoCloseable {
    private static final int MAX_BUFFERED_COMMITS = 20_000;

    /** A position can be long, as that of many shards is. */
    private static final long MAX_CARRIED_POSITION_CHARS = 1 << 20;

    private final Backup backup;
    private final Manifest begun;
    private final DataFiles data;
    private final WindowChanges recent;
    private final List<FileEntry> files;
    private final List<SchemaRecord> schemas;
    private final List<StoredCommit> commits = new ArrayList<>();
    // These commits follow the others, and are not stored until it is known whether they are restore points.
    private final List<StoredCommit> unconfirmed = new ArrayList<>();
    private long storedCommits;
    private long changes;
    private long changesBeforeCommit;
    private long transactions;
    private long logEvents;
    private long changeBytes;
    private long firstCommitMillis;
    private @Nullable List<StoredFeatures> structure;

    /** Goes on from a {@link #draft}, or from one of the {@link WindowStarts}. */
    public WindowWriter(Backup backup, Manifest draft) {
        this(backup, draft, Unstored.NOTHING, List.of());
    }

    /** Goes on from what a checkpoint has: the manifest {@link #soFar}, what it was given to {@link #carry}, and the {@link #unconfirmed} commits. */
    public WindowWriter(Backup backup, Manifest draft, Unstored carried, List<StoredCommit> heldBack) {
        this.unconfirmed.addAll(heldBack);
        this.backup = backup;
        this.begun = draft;
        this.files = new ArrayList<>(draft.files());
        this.schemas = new ArrayList<>(draft.schemas());
        this.data = new DataFiles(backup, draft.origin().lineage(), ObjectNames.Owner.of(draft), files::add);
        this.recent = new WindowChanges(data);
        this.storedCommits = rowsIn(FileEntry.Kind.COMMITS);
        this.changes = draft.totals().changes();
        this.changesBeforeCommit = changes;
        this.transactions = draft.totals().transactions();
        this.logEvents = draft.totals().logEvents();
        this.changeBytes = draft.totals().changeBytes();
        this.firstCommitMillis = draft.times().firstCommit();
        carried.forEachChange(backup, draft, recent::add);
        carried.forEachCommit(backup, commits::add);
    }

    /** Returns the manifest as the window was opened. Its number, parent, start and tables stay so. */
    public Manifest begun() {
        return begun;
    }

    public long changes() {
        return changes;
    }

    public long logEvents() {
        return logEvents;
    }

    public long changeBytes() {
        return changeBytes;
    }

    /** Returns whether there are changes that no commit has closed yet. */
    public boolean isInTransaction() {
        return changes > changesBeforeCommit;
    }

    void addRow(TablePlan table, Row row) {
        data.addRow(table, row);
    }

    public void addChange(TablePlan table, Operation operation, Row row) {
        recent.add(table, new StoredChange(++changes, nextCommit(), operation, row));
        for (int place = 0; place < row.size(); place++) {
            changeBytes += row.cell(place).length;
        }
    }

    public void addDelete(TablePlan table, RowKey key) {
        byte[][] cells = absentCells(table);
        Row values = key.values();
        for (int index = 0; index < values.size(); index++) {
            cells[table.output().key().get(index)] = values.cell(index);
        }
        addChange(table, Operation.DELETE, new Row(cells));
    }

    public void addTruncate(TablePlan table) {
        addChange(table, Operation.TRUNCATE, new Row(absentCells(table)));
    }

    /** This may be called inside a transaction too. */
    public void finishFiles() {
        recent.store();
    }

    /** Without this call, the window has its parent's structure. */
    public void describe(List<StoredFeatures> newest) {
        structure = newest;
    }

    public void addSchemaRecord(SchemaRecord record) {
        schemas.add(record);
    }

    /** This is called for every transaction, whether or not it gets a commit. */
    public void countLogEvents(long events) {
        logEvents += events;
    }

    /** Confirms the commits before it too. */
    public void addCommit(String position, long millis, long events, boolean live, boolean readBack) {
        addUnconfirmedCommit(position, millis, events, live, readBack);
        settle(true);
    }

    /** The commit is held in memory until it is {@linkplain #settle settled}. */
    public void addUnconfirmedCommit(String position, long millis, long events, boolean live, boolean readBack) {
        unconfirmed.add(new StoredCommit(
                nextCommit(), position, millis, changes - changesBeforeCommit, events, live, readBack));
        transactions += isInTransaction() ? 1 : 0;
        changesBeforeCommit = changes;
        firstCommitMillis = firstCommitMillis == 0 ? millis : firstCommitMillis;
    }

    public List<StoredCommit> unconfirmed() {
        return Collections.unmodifiableList(unconfirmed);
    }

    /** Unless they are confirmed, the commits that were held back are no restore points. */
    public void settle(boolean confirmed) {
        unconfirmed.forEach(commit -> commits.add(confirmed ? commit : commit.notLive()));
        unconfirmed.clear();
        if (commits.size() >= MAX_BUFFERED_COMMITS) {
            storeCommits(Map.of());
        }
    }

    /** Between transactions, this stores what is worth a file, and gives the rest, but for the unconfirmed commits. */
    public Unstored carry() {
        Map<TablePlan, List<StoredChange>> few = recent.storeOrGive();
        if (commits.stream().mapToLong(commit -> commit.position().length()).sum() > MAX_CARRIED_POSITION_CHARS) {
            storeCommits(Map.of());
        }
        return Unstored.of(backup, few, commits);
    }

    /** Between transactions, this stores all but the unconfirmed commits, so that the manifest so far can be read like any other. */
    public Manifest draft(Manifest.End end, long lastCommitMillis, long currentAsOfMillis) {
        recent.store();
        if (!commits.isEmpty()) {
            storeCommits(Map.of());
        }
        return soFar(end, lastCommitMillis, currentAsOfMillis);
    }

    /** The totals also count what is in no file yet. */
    public Manifest soFar(Manifest.End end, long lastCommitMillis, long currentAsOfMillis) {
        return new Manifest(
                Manifest.FORMAT,
                begun.kind(),
                begun.window(),
                begun.parent(),
                backup.signerId(),
                begun.origin(),
                begun.start(),
                end,
                new Manifest.Times(firstCommitMillis, lastCommitMillis, currentAsOfMillis),
                new Manifest.Totals(rowsIn(FileEntry.Kind.ROWS), changes, transactions, logEvents, changeBytes),
                begun.definition(),
                begun.tables(),
                List.copyOf(schemas),
                List.copyOf(files));
    }

    /** Returns empty if another writer has published this window first. */
    public Optional<Link> publish(Manifest.End end, long lastCommitMillis, long currentAsOfMillis) {
        settle(false);
        recent.store();
        storeCommits(Map.of(DataFiles.CLOSING_LABEL, Hashes.closing(end.position(), schemas, files)));
        firstCommitMillis = firstCommitMillis == 0 ? lastCommitMillis : firstCommitMillis;
        long parentNumber = begun.kind() == Manifest.Kind.COMPACTED ? begun.window() : begun.window() - 1;
        // Pruning frees a window's name, but its parent's first.
        if (parentNumber >= 0 && !backup.hasWindow(parentNumber)) {
            return Optional.empty();
        }
        try {
            Link parent = parentNumber < 0 ? null : backup.window(parentNumber);
            return backup.publish(
                    soFar(end, lastCommitMillis, currentAsOfMillis),
                    Objects.requireNonNullElse(structure, parent == null ? List.of() : parent.structure()),
                    parent);
        } catch (Damage damage) {
            throw damage.refusal(
                    backup.location(),
                    "`penstock backup verify %s` finds the last good restore point."
                            .formatted(Shell.word(backup.location().url())));
        }
    }

    /** Deletes the stored files of a window that will never be published. */
    void discard() {
        files.forEach(file -> backup.store().delete(file.path()));
    }

    @Override
    public void close() {
        data.close();
    }

    private static byte[][] absentCells(TablePlan table) {
        byte[][] cells = new byte[table.output().columns().size()][];
        Arrays.fill(cells, Row.ABSENT);
        return cells;
    }

    private long nextCommit() {
        return storedCommits + commits.size() + unconfirmed.size() + 1;
    }

    private void storeCommits(Map<String, String> labels) {
        data.writeCommits(storedCommits + 1, commits, labels);
        storedCommits += commits.size();
        commits.clear();
    }

    private long rowsIn(FileEntry.Kind kind) {
        return files.stream()
                .filter(file -> file.kind() == kind)
                .mapToLong(FileEntry::rows)
                .sum();
    }
}
