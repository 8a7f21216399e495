package io.penstock.sinks.target;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes that wait to go to the target, coalesced by key. */
final class ChangeBatch {
    private static final int MAX_WRITES = 40_000;
    /** A JVM that has just started takes a second over a whole batch, for which the target would show nothing new. */
    private static final int FIRST_WRITES = 1_000;

    private static final long MAX_HEAP_BYTES = HeapShare.TARGET_BATCH.bytes();

    /**
     * @param row null for a delete
     * @param mustExist for a patch: it is an error if the target has no row to patch
     * @param absent the target is known not to have the key, which then needs no delete
     */
    private record Pending(RowKey key, long rank, @Nullable Row row, boolean mustExist, boolean absent) {
        Pending(RowKey key, @Nullable Row row, boolean mustExist, boolean absent) {
            this(key, KeyOrder.rankOf(key), row, mustExist, absent);
        }

        int compareTo(Pending other) {
            return rank != other.rank ? Long.compare(rank, other.rank) : KeyOrder.breakTie(key, other.key);
        }
    }

    private static final class Table {
        private final Map<RowKey, Pending> pending = new LinkedHashMap<>();
        private final List<Row> copied = new ArrayList<>();
        private boolean truncated;
        private @Nullable TableChanges changes;
    }

    private final Scope scope;
    private final int fullAt;
    private final Map<Long, Table> tables = new LinkedHashMap<>();
    private final ReleaseNotes releases = new ReleaseNotes();
    private int writes;
    private long heapBytes;

    ChangeBatch(Scope scope) {
        this(scope, FIRST_WRITES);
    }

    private ChangeBatch(Scope scope, int fullAt) {
        this.scope = scope;
        this.fullAt = fullAt;
    }

    /** @param exact as for {@link #writeTo}. If not, a patch may be for a row that a copy found already gone */
    void add(Write write, boolean exact) {
        boolean live = exact && !scope.isCopying(write.key().table());
        Map<RowKey, Pending> pending = table(write.key().table()).pending;
        Row row = write.row();
        Pending earlier = pending.get(write.key());
        // Until the target is live, it can hold rows that the state does not know of.
        boolean absent =
                earlier == null ? write.move() == Move.IN && (live || mustNotReplace(write)) : earlier.absent();
        if (row == null || earlier == null || !row.isPartial()) {
            pending.put(write.key(), new Pending(write.key(), row, live, absent));
        } else if (earlier.row() != null) {
            pending.put(
                    write.key(), new Pending(write.key(), row.filledFrom(earlier.row()), earlier.mustExist(), absent));
        } else if (live) {
            throw missingRow(write.key());
        }
        writes++;
        heapBytes += write.heapBytes();
    }

    /** Adds a chunk's row. A batch holds either these or changes. */
    void add(Element.Copied copied) {
        table(copied.key().table()).copied.add(copied.row());
        writes++;
        heapBytes += copied.heapBytes();
    }

    ReleaseNotes releases() {
        return releases;
    }

    void truncate(long tableId) {
        Table table = table(tableId);
        table.pending.clear();
        table.truncated = true;
    }

    /** Returns whether the batch should go at the next commit. */
    boolean isFull() {
        return writes >= fullAt || heapBytes >= MAX_HEAP_BYTES / 4 * 3;
    }

    /** Returns whether the batch must go now, even inside a transaction. */
    boolean isOverfull() {
        return writes >= MAX_WRITES || heapBytes >= MAX_HEAP_BYTES;
    }

    boolean isEmpty() {
        return tables.isEmpty();
    }

    /** Readies the batch for writing, so that the thread which writes keeps the server busy. Returns an empty one, for the same scope. */
    ChangeBatch end() {
        tables.values().forEach(table -> table.changes = changesOf(table));
        return new ChangeBatch(scope, isFull() ? Math.min(4 * fullAt, MAX_WRITES / 4 * 3) : fullAt);
    }

    /** @param exact whether each table that is not being copied then equals the source's at some commit */
    void writeTo(TargetSession target, boolean exact) {
        releases.writeTo(target);
        tables.forEach((id, table) -> {
            if (!table.copied.isEmpty()) {
                target.addCopied(scope.table(id), table.copied);
                return;
            }
            for (RowKey key :
                    target.apply(scope.table(id), requireNonNull(table.changes), exact && !scope.isCopying(id))) {
                if (requireNonNull(table.pending.get(key)).mustExist()) {
                    throw missingRow(key);
                }
            }
        });
    }

    /** A delete could take a row whose key is spelled otherwise and that no index at the source keeps apart from this one. */
    private boolean mustNotReplace(Write write) {
        TablePlan table = scope.table(write.key().table());
        return table.tracking() == Tracking.NAMED_KEY && write.horizon() == null && !table.comparesKeysByBytes();
    }

    private static TableChanges changesOf(Table table) {
        TableChanges changes =
                new TableChanges(table.truncated, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        table.pending.values().stream().sorted(Pending::compareTo).forEach(pending -> {
            Row row = pending.row();
            if (row != null && row.isPartial()) {
                changes.patches().add(row);
                return;
            }
            if (!pending.absent()) {
                changes.removed().add(pending.key());
            }
            if (row != null) {
                changes.rows().add(row);
            }
        });
        return changes;
    }

    private Table table(long id) {
        return tables.computeIfAbsent(id, unused -> new Table());
    }

    private PenstockException missingRow(RowKey key) {
        return Progress.missingRow(scope.table(key.table()), key);
    }
}
