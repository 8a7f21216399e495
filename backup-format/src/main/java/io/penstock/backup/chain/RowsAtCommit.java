package io.penstock.backup.chain;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.ParquetFile;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The rows at some commit of a chain, worked out from its base and its changes without any database. */
public final class RowsAtCommit {
    private static final long MAX_HEAP_BYTES = HeapShare.FOLD.bytes();

    private final Backup backup;
    private final Windows windows;
    private final long lastCommit;
    private final Collection<TablePlan> tables;

    // By id, the window of each table's last TRUNCATE, and how many it has there. Nothing from before that is
    // decoded, since it may have had other columns.
    private final Map<Long, Long> lastTruncatedIn = new HashMap<>();
    private final Map<Long, Long> truncatesLeft = new HashMap<>();

    /** A table that is not given is passed over. */
    private RowsAtCommit(Windows windows, long lastCommit, Collection<TablePlan> tables) {
        this.backup = windows.backup();
        this.windows = windows;
        this.lastCommit = lastCommit;
        this.tables = tables;
    }

    /** Gives the rows at the route's end. Each row has the columns of its last window. */
    public static void forEach(Backup backup, ChainStretch route, Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        new RowsAtCommit(
                        new Windows(backup, route.base(), route.last()),
                        Long.MAX_VALUE,
                        route.last().manifest().scope().tables())
                .fold(spillDirectory, rows);
    }

    /** Gives the tables' rows at the route's restore point, with their plans' columns. */
    public static void forEachAtPoint(
            Backup backup,
            ChainStretch route,
            List<TablePlan> tables,
            Path spillDirectory,
            BiConsumer<RowKey, Row> rows) {
        RestorePoint point = requireNonNull(route.point());
        Link end = point.window() == route.base().window() ? route.base() : backup.window(point.window());
        forEachAt(new Windows(backup, route.base(), end), point.commit(), tables, spillDirectory, rows);
    }

    /** Gives the rows after the commit of that number in the last of the windows, which begin with a base and have passed the guard. */
    public static void forEachAt(
            Windows windows, long commit, List<TablePlan> tables, Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        new RowsAtCommit(windows, commit, tables).fold(spillDirectory, rows);
    }

    private void fold(Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        windows.forEach(link -> forEachChange(link, table -> true, table -> List.of(), (table, change) -> {
            if (change.operation() == Operation.TRUNCATE) {
                boolean again = Objects.equals(lastTruncatedIn.put(table.id(), link.window()), link.window());
                truncatesLeft.merge(table.id(), 1L, (count, one) -> again ? count + one : one);
            }
        }));
        try (Fold fold = new Fold(spillDirectory, MAX_HEAP_BYTES)) {
            windows.forEach(link -> forEachChange(
                    link,
                    table -> link.window() >= lastTruncatedIn.getOrDefault(table.id(), 0L),
                    table -> table.output().columnNames(),
                    (table, change) -> add(table, change, fold, rows)));
            fold.applyTo(this::readBase, rows);
        }
    }

    /** Each table's changes are in order. The files of the other tables are not read. */
    private void forEachChange(
            Link link,
            Predicate<TablePlan> wanted,
            Function<TablePlan, List<String>> columns,
            BiConsumer<TablePlan, StoredChange> changes) {
        Map<String, TablePlan> plans = link.manifest().byLabel(tables);
        plans.values().removeIf(wanted.negate());
        long limit = link.window() == windows.last().window() ? lastCommit : Long.MAX_VALUE;
        List<FileEntry> files = link.manifest().filesOf(FileEntry.Kind.CHANGES).stream()
                .filter(file -> plans.containsKey(file.table()))
                .sorted(Comparator.comparingLong(FileEntry::first))
                .toList();
        for (FileEntry file : files) {
            TablePlan table = requireNonNull(plans.get(file.table()));
            ParquetFile parquet = backup.open(file, link.manifest().origin().lineage());
            Iterator<StoredChange> stored =
                    Backup.decoding(file, () -> parquet.readChanges(columns.apply(table), table.history()));
            while (stored.hasNext()) {
                StoredChange change = Backup.decoding(file, stored::next);
                if (change.commit() <= limit) {
                    changes.accept(table, change);
                }
            }
        }
    }

    /** A table without a key has no changes but the rows of its copies. */
    private void add(TablePlan table, StoredChange change, Fold fold, BiConsumer<RowKey, Row> rows) {
        if (change.operation() == Operation.TRUNCATE) {
            truncatesLeft.merge(table.id(), -1L, Long::sum);
        } else if (truncatesLeft.getOrDefault(table.id(), 0L) == 0) {
            RowKey key = table.keyOfOutputRow(change.row());
            if (table.copyOnly()) {
                rows.accept(key, change.row());
            } else {
                fold.add(key, change.operation() == Operation.DELETE ? null : change.row());
            }
        }
    }

    private void readBase(BiConsumer<RowKey, Row> rows) {
        Manifest base = windows.first().manifest();
        Map<String, TablePlan> plans = base.byLabel(tables);
        for (FileEntry file : base.filesOf(FileEntry.Kind.ROWS)) {
            TablePlan table = plans.get(file.table());
            if (table != null && !lastTruncatedIn.containsKey(table.id())) {
                backup.rowsOf(file, base.origin().lineage(), table)
                        .forEachRemaining(row -> rows.accept(table.keyOfOutputRow(row), row));
            }
        }
    }
}
