package io.penstock.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Writes the rows as of a chain's newest window as a new full copy, which stands beside the chain: a running job never meets it. */
public final class Compaction {
    private static final long MAX_HEAP_BYTES = 96L << 20;

    private final Backup backup;
    private final Route route;
    private final Map<String, TablePlan> tables;
    private final Map<String, Long> truncatesLeft = new HashMap<>();

    private Compaction(Backup backup, Route route) {
        this.backup = backup;
        this.route = route;
        this.tables = route.last().manifest().tables().stream()
                .collect(Collectors.toMap(StoredTable::label, StoredTable::plan));
    }

    /** Returns a manifest whose rows files are the rows at the route's end. That is the route's own base, if it has nothing to add. */
    public static Link of(Backup backup, Route route, Path spillDirectory) {
        Link base = route.base();
        if (base.equals(route.last()) && base.manifest().totals().changes() == 0) {
            return base;
        }
        backup.requireKeyFor(route.last());
        backup.store().requireCreateOnlyWrites();
        try {
            return new Compaction(backup, route).write(spillDirectory);
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was compacted.");
        }
    }

    private Link write(Path spillDirectory) {
        Link last = route.last();
        forEachChange(table -> List.of(), each -> {
            if (each.change().operation() == Operation.TRUNCATE) {
                truncatesLeft.merge(each.table(), 1L, Long::sum);
            }
        });
        try (Fold fold = new Fold(spillDirectory, MAX_HEAP_BYTES);
                WindowWriter writer = new WindowWriter(backup, WindowStarts.compacting(last))) {
            forEachChange(table -> planOf(table).output().columnNames(), each -> add(each, fold));
            Scope scope = last.manifest().scope();
            fold.applyTo(this::readBase, (key, row) -> writer.addRow(scope.table(key.table()), row));
            Manifest.End end = last.manifest().end();
            Manifest.Times times = last.manifest().times();
            writer.addCommit(end.position(), times.lastCommit(), 0, end.live(), false);
            return writer.publish(end, times.lastCommit(), times.currentAsOf()).orElseGet(() -> theOtherWriters(last));
        }
    }

    private Link theOtherWriters(Link window) {
        Link compaction = backup.compaction(window.window()).orElseThrow();
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        guard.requireLinked(window, compaction);
        guard.requireComplete(compaction, point -> {});
        return compaction;
    }

    /** Nothing from before a table's last TRUNCATE is kept. */
    private void add(Replay.TableChange each, Fold fold) {
        StoredChange change = each.change();
        if (change.operation() == Operation.TRUNCATE) {
            truncatesLeft.merge(each.table(), -1L, Long::sum);
        } else if (truncatesLeft.getOrDefault(each.table(), 0L) == 0) {
            fold.add(
                    planOf(each.table()).keyOfOutputRow(change.row()),
                    change.operation() == Operation.DELETE ? null : change.row());
        }
    }

    private void readBase(BiConsumer<RowKey, Row> rows) {
        Manifest base = route.base().manifest();
        for (FileEntry file : base.filesOf(FileEntry.Kind.ROWS)) {
            TablePlan table = planOf(file.table());
            if (!truncatesLeft.containsKey(file.table())) {
                backup.readRows(
                        file,
                        base.origin().lineage(),
                        table.output().columnNames(),
                        row -> rows.accept(table.keyOfOutputRow(row), row));
            }
        }
    }

    private void forEachChange(Function<String, List<String>> columns, Consumer<Replay.TableChange> changes) {
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        Link link = route.base();
        while (true) {
            Replay replay = new Replay(backup, link, columns);
            for (StoredCommit commit = replay.nextCommit(); commit != null; commit = replay.nextCommit()) {
                LongStream.range(0, commit.changes()).forEach(index -> changes.accept(replay.nextChange()));
            }
            if (link.window() == route.last().window()) {
                return;
            }
            Link next = link.window() + 1 == route.last().window() ? route.last() : backup.window(link.window() + 1);
            guard.requireLinked(link, next);
            link = next;
        }
    }

    private TablePlan planOf(String table) {
        return requireNonNull(tables.get(table));
    }
}
