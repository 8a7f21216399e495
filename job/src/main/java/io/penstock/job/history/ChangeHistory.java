package io.penstock.job.history;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Link;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Replay;
import io.penstock.backup.chain.Windows;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.job.restore.TableChoice;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds a table's changes in a backup. Files have only what a change wrote, so the rows before it come from replaying the chain. */
public final class ChangeHistory {
    private static final long MAX_FOLLOWED_KEY_BYTES = HeapShare.COMPARISON.bytes();
    private static final int KEY_OVERHEAD_BYTES = 96;

    private final Backup backup;
    private final ChangeQuery query;
    private final TablePlan table;
    private final ChainStretch route;

    /** Hears one of the table's changes, with the columns that its window has. */
    private interface Changes {
        void accept(TablePlan plan, RowHistory.Moment moment, @Nullable StoredChange change);
    }

    /** Passes the windows that it will read through the guard. */
    public ChangeHistory(Backup backup, ChangeQuery query) {
        Chain chain = Chain.of(backup);
        this.backup = backup;
        this.query = query;
        this.route = chain.between(query.sinceMillis(), query.untilMillis());
        this.table = find(chain, query.table()).plan();
        if (table.output().key().isEmpty()) {
            throw new PenstockException(
                    ErrorCode.NO_USABLE_KEY,
                    "Cannot list the changes of %s: it has no key, so the backup has only copies of it. `penstock backup export BACKUP --tables %s --to export` writes the newest one out."
                            .formatted(table.name(), Shell.word(query.table())));
        }
    }

    /** Returns the table's name in the newest window that has the table. */
    public TableName table() {
        return table.name();
    }

    /** Returns the manifest that the search begins with. The backup has no change from before its first commit. */
    public Manifest first() {
        return route.base().manifest();
    }

    /** Returns the manifest that the search ends with. */
    public Manifest last() {
        return route.last().manifest();
    }

    /** Gives the changes in the source's order. Rows are kept in the folder meanwhile. */
    public void forEach(Path folder, Consumer<RowChange> found) {
        try {
            Predicate<RowKey> followed = query.keyIn(table)
                    .<Predicate<RowKey>>map(key -> key::equals)
                    .orElseGet(this::keysOfInterest);
            try (RowHistory rows = new RowHistory(folder, query, found)) {
                Manifest base = first();
                base.table(table.id()).ifPresent(stored -> {
                    TablePlan plan = stored.plan();
                    base.filesOf(FileEntry.Kind.ROWS).stream()
                            .filter(file -> file.table().equals(stored.label()))
                            .forEach(file -> backup.rowsOf(file, base.origin().lineage(), plan)
                                    .forEachRemaining(row -> {
                                        if (followed.test(plan.keyOfOutputRow(row))) {
                                            rows.begin(plan, row);
                                        }
                                    }));
                });
                replay(true, (plan, moment, change) -> {
                    if (change == null) {
                        rows.endCommit(plan, moment);
                    } else if (change.operation() == Operation.TRUNCATE) {
                        rows.truncate(plan, moment);
                    } else if (followed.test(plan.keyOfOutputRow(change.row()))) {
                        rows.apply(plan, moment, change);
                    }
                });
            }
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "It was whole when it was checked a moment ago.");
        }
    }

    /** A first look at the keys alone spares keeping the rows that no wanted change touches. */
    private Predicate<RowKey> keysOfInterest() {
        Set<RowKey> keys = new HashSet<>();
        AtomicLong bytes = new AtomicLong();
        replay(false, (plan, moment, change) -> {
            if (change == null || bytes.get() > MAX_FOLLOWED_KEY_BYTES) {
                return;
            } else if (change.operation() == Operation.TRUNCATE) {
                bytes.set(Long.MAX_VALUE);
            } else if (query.covers(moment.commit())
                    && (change.operation() == Operation.DELETE
                            ? query.wants(Operation.DELETE)
                            : query.wants(Operation.INSERT) || query.wants(Operation.UPDATE))) {
                RowKey key = RowKey.of(plan.id(), change.row());
                bytes.addAndGet(keys.add(key) ? KEY_OVERHEAD_BYTES + key.sizeBytes() : 0);
            }
        });
        return bytes.get() > MAX_FOLLOWED_KEY_BYTES ? key -> true : keys::contains;
    }

    /** The change is null at the end of each commit. Unless whole rows are asked for, it has only its key. */
    private void replay(boolean wholeRows, Changes changes) {
        new Windows(backup, route.base(), route.last())
                .forEach(link -> link.manifest()
                        .table(table.id())
                        .ifPresent(stored -> replay(link, stored, wholeRows, changes)));
    }

    private void replay(Link link, StoredTable stored, boolean wholeRows, Changes changes) {
        TablePlan plan = stored.plan();
        List<String> columns = wholeRows ? plan.output().columnNames() : stored.key();
        Replay replay = new Replay(backup, link, label -> label.equals(stored.label()) ? columns : List.of());
        for (StoredCommit commit = replay.nextCommit();
                commit != null && commit.millis() <= query.untilMillis();
                commit = replay.nextCommit()) {
            RowHistory.Moment moment = new RowHistory.Moment(link.window(), commit);
            for (long left = commit.changes(); left > 0; left--) {
                Replay.TableChange next = replay.nextChange();
                if (next.table().equals(stored.label())) {
                    changes.accept(plan, moment, next.change());
                }
            }
            changes.accept(plan, moment, null);
        }
    }

    /** A table that has been dropped or renamed is found in the last window that had the name. */
    private static StoredTable find(Chain chain, String name) {
        Manifest newest = chain.newest().orElseGet(() -> chain.toTip().last().manifest());
        AtomicReference<Manifest> window = new AtomicReference<>(newest);
        if (TableChoice.named(newest, name).isEmpty()) {
            chain.list(link -> {
                if (!TableChoice.named(link.manifest(), name).isEmpty()) {
                    window.set(link.manifest());
                }
            });
        }
        return TableChoice.find(requireNonNull(window.get()), name);
    }
}
