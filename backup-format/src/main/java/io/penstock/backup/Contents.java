package io.penstock.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.TablePlan;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The rows at the end of a route, worked out from its base and its changes without any database. */
public final class Contents {
    private static final long MAX_HEAP_BYTES = 96L << 20;

    private final Backup backup;
    private final Windows windows;
    private final long lastCommit;
    private final Map<String, TablePlan> tables;
    private final Map<String, Long> truncatesLeft = new HashMap<>();

    /** The tables come by label, and any other is passed over. */
    private Contents(Windows windows, long lastCommit, Map<String, TablePlan> tables) {
        this.backup = windows.backup();
        this.windows = windows;
        this.lastCommit = lastCommit;
        this.tables = tables;
    }

    /** Each row has the columns of the route's last window. */
    public static void forEach(Backup backup, Route route, Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        new Contents(
                        new Windows(backup, route.base(), route.last()),
                        Long.MAX_VALUE,
                        route.last().manifest().plansByLabel())
                .fold(spillDirectory, rows);
    }

    /** One table's rows at the route's restore point, with the plan's columns. */
    public static void forEachAtPoint(
            Backup backup, Route route, TablePlan table, Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        RestorePoint point = requireNonNull(route.point());
        Link end = point.window() == route.base().window() ? route.base() : backup.window(point.window());
        new Contents(
                        new Windows(backup, route.base(), end),
                        point.commit(),
                        Map.of(table.name().toString(), table))
                .fold(spillDirectory, rows);
    }

    private void fold(Path spillDirectory, BiConsumer<RowKey, Row> rows) {
        windows.forEachChange(table -> List.of(), lastCommit, (commit, table, change) -> {
            if (change.operation() == Operation.TRUNCATE) {
                truncatesLeft.merge(table, 1L, Long::sum);
            }
        });
        try (Fold fold = new Fold(spillDirectory, MAX_HEAP_BYTES)) {
            windows.forEachChange(
                    table -> tables.containsKey(table) ? planOf(table).output().columnNames() : List.of(),
                    lastCommit,
                    (commit, table, change) -> add(table, change, fold));
            fold.applyTo(this::readBase, rows);
        }
    }

    /** Nothing from before a table's last TRUNCATE is kept. */
    private void add(String table, StoredChange change, Fold fold) {
        if (change.operation() == Operation.TRUNCATE) {
            truncatesLeft.merge(table, -1L, Long::sum);
        } else if (tables.containsKey(table) && truncatesLeft.getOrDefault(table, 0L) == 0) {
            fold.add(
                    planOf(table).keyOfOutputRow(change.row()),
                    change.operation() == Operation.DELETE ? null : change.row());
        }
    }

    private void readBase(BiConsumer<RowKey, Row> rows) {
        Manifest base = windows.first().manifest();
        for (FileEntry file : base.filesOf(FileEntry.Kind.ROWS)) {
            TablePlan table = tables.get(file.table());
            if (table != null && !truncatesLeft.containsKey(file.table())) {
                backup.rowsOf(file, base.origin().lineage(), table.output().columnNames())
                        .forEachRemaining(row -> rows.accept(table.keyOfOutputRow(row), row));
            }
        }
    }

    private TablePlan planOf(String table) {
        return requireNonNull(tables.get(table));
    }
}
