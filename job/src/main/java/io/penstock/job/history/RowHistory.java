package io.penstock.job.history;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.backup.parquet.layout.EnumSpelling;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.stream.mirror.Mirror;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;

/**
 * Keeps a table's rows as its changes are replayed, and tells each wanted change with the rows before and after it. A table that is copied again begins with a
 * truncate that the source never made, so of such a copy only the difference is told.
 */
final class RowHistory implements AutoCloseable {
    private static final long CHANNEL = 0;
    private static final byte[] NO_MARK = new byte[0];

    /** A commit, and the number of its window. */
    record Moment(long window, StoredCommit commit) {}

    /** The columns that a row was kept with, and the number of the copy that last had it. */
    private record Era(TablePlan plan, long copy) {}

    /** A row, with the names of its columns. */
    private record Version(List<String> names, Row row) {
        Map<String, @Nullable String> byName() {
            Map<String, @Nullable String> values = new LinkedHashMap<>();
            for (int place = 0; place < names.size(); place++) {
                values.put(names.get(place), row.text(place));
            }
            return values;
        }
    }

    private final Mirror rows;
    private final ChangeQuery query;
    private final Consumer<RowChange> found;

    // A kept row's stamp is a place in this list.
    private final List<Era> eras = new ArrayList<>();

    // For each copy, this holds the table as that copy's last commit had it.
    private final Map<Long, TablePlan> lastPlans = new HashMap<>();
    private long copy;
    private boolean isCopying;

    RowHistory(Path folder, ChangeQuery query, Consumer<RowChange> found) {
        try {
            // RocksDB's library would otherwise be unpacked where a killed command leaves it behind.
            NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.rows = new Mirror(folder.resolve("rows"), false);
        this.query = query;
        this.found = found;
    }

    /** Keeps a row of the copy or the compaction that the replay starts from. */
    void begin(TablePlan plan, Row row) {
        keep(plan, rows.findNew(CHANNEL, plan.keyOfOutputRow(row).bytes()), row);
    }

    void apply(TablePlan plan, Moment moment, StoredChange change) {
        RowKey key = plan.keyOfOutputRow(change.row());
        Mirror.Slot slot = rows.find(CHANNEL, key.bytes());
        Mirror.Held held = slot.held();
        Version before = held == null ? null : versionOf(held, plan);
        if (change.operation() == Operation.DELETE) {
            if (before != null) {
                keep(plan, slot, null);
                tell(plan, moment, Operation.DELETE, before, null);
            }
            return;
        }
        Row row = held == null || isOld(held)
                ? change.row()
                : change.row().filledFrom(requireNonNull(before).row());
        // A partial update that finds no row is from before the copy saw that row.
        if (!row.isPartial()) {
            Version after = new Version(namesOf(plan), row);
            keep(plan, slot, row);
            if (!after.equals(before)
                    || (change.operation() == Operation.UPDATE
                            && !moment.commit().readBack())) {
                tell(plan, moment, before == null ? Operation.INSERT : Operation.UPDATE, before, after);
            }
        }
    }

    /** Only a TRUNCATE that the source has made comes with events of its log. */
    void truncate(TablePlan plan, Moment moment) {
        isCopying = moment.commit().logEvents() == 0;
        if (isCopying) {
            copy++;
        } else {
            remove(any -> true, plan, moment, Operation.TRUNCATE);
        }
    }

    void endCommit(TablePlan plan, Moment moment) {
        lastPlans.put(copy, plan);
        if (isCopying && moment.commit().live()) {
            isCopying = false;
            remove(this::isOld, plan, moment, Operation.DELETE);
        }
    }

    @Override
    public void close() {
        rows.close();
    }

    private void remove(Predicate<Mirror.Held> doomed, TablePlan plan, Moment moment, Operation operation) {
        rows.scan(CHANNEL, (key, held) -> {
            if (doomed.test(held)) {
                keep(plan, rows.findNew(CHANNEL, key), null);
                tell(plan, moment, operation, versionOf(held, plan), null);
            }
        });
    }

    private void keep(TablePlan plan, Mirror.Slot slot, @Nullable Row row) {
        Era last = eras.isEmpty() ? null : eras.get(eras.size() - 1);
        if (last == null || last.copy() != copy || !namesOf(last.plan()).equals(namesOf(plan))) {
            eras.add(new Era(plan, copy));
        }
        slot.set(row == null ? null : bytesOf(row), eras.size() - 1L);
        if (rows.isFull()) {
            rows.commit(NO_MARK);
        }
    }

    private void tell(
            TablePlan plan, Moment moment, Operation operation, @Nullable Version before, @Nullable Version after) {
        if (query.covers(moment.commit()) && query.wants(operation)) {
            Map<String, @Nullable String> values = (after != null ? after : requireNonNull(before)).byName();
            Map<String, @Nullable String> key = new LinkedHashMap<>();
            plan.output().keyColumns().forEach(column -> key.put(column.name(), values.get(column.name())));
            found.accept(new RowChange(
                    Instant.ofEpochMilli(moment.commit().millis()).toString(),
                    moment.window() + "." + moment.commit().number(),
                    moment.commit().position(),
                    plan.name().toString(),
                    EnumSpelling.of(operation),
                    key,
                    before == null ? null : before.byName(),
                    after == null ? null : after.byName()));
        }
    }

    /** Returns whether the row is from before the table was last copied again. */
    private boolean isOld(Mirror.Held held) {
        return eras.get((int) held.stamp()).copy() < copy;
    }

    /** Returns the row with the plan's columns. An old row has the last ones of its own copy, since a table's history says nothing of its earlier copies. */
    private Version versionOf(Mirror.Held held, TablePlan plan) {
        Era era = eras.get((int) held.stamp());
        TablePlan newest = isOld(held) ? lastPlans.getOrDefault(era.copy(), era.plan()) : plan;
        try {
            Row row = Row.read(new DataInputStream(new ByteArrayInputStream(held.row())));
            return new Version(
                    namesOf(newest),
                    newest.history()
                            .conversion(namesOf(era.plan()), namesOf(newest))
                            .apply(row));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] bytesOf(Row row) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            row.write(new DataOutputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static List<String> namesOf(TablePlan plan) {
        return plan.output().columnNames();
    }
}
