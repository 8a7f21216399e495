package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Membership;
import io.penstock.model.table.RowNames;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One family's queries: its starting rows, the rows of each value that is newly offered, and single rows by their keys. Each gives a bounded number of rows. */
final class Searches {
    private static final int SHRINK = 8;

    /**
     * A search that has too many rows for one query, and is read a range of keys at a time.
     *
     * @param value null for the starting rows of the next table
     */
    private record Scan(
            @Nullable RowKey value,
            List<Row> spelled,
            @Nullable Row after) {}

    private final LinkStore store;
    private final Agenda agenda;
    private final KnownRows rows;
    private final Intake intake;
    private final Limits limits;
    // For each link, the number of values that are asked for at once. That shrinks where they have many rows.
    private final int[] batches;
    private int nextTable;
    private @Nullable Scan scan;

    Searches(LinkStore store, Agenda agenda, KnownRows rows, Intake intake, Limits limits) {
        this.store = store;
        this.agenda = agenda;
        this.rows = rows;
        this.intake = intake;
        this.limits = limits;
        this.batches = new int[rows.edges.size()];
        Arrays.fill(batches, limits.readValues());
    }

    boolean isDone() {
        return !agenda.hasCorrections() && !agenda.hasAdditions() && scan == null && nextTable == rows.tables.size();
    }

    /** Returns whether a query that is still to come may show a known row to be wrong. */
    boolean mayCorrect() {
        RowKey value = scan == null ? null : scan.value();
        return agenda.hasCorrections() || (value != null && edgeOf(value).isCascade());
    }

    /** Makes at most one read, once the agenda has no steps. If the snapshot is stale or the table altered, nothing is lost. */
    void readNext(RowSearch.Snapshot snapshot) {
        LinkedTable suspect = rows.tables.stream()
                .filter(table -> !agenda.suspects.get(table.place).isEmpty())
                .findFirst()
                .orElse(null);
        if (suspect != null) {
            readKeys(snapshot, suspect);
        } else if (scan != null) {
            readRange(snapshot, scan);
        } else if (nextTable < rows.tables.size()) {
            readStarting(snapshot);
        } else {
            readValues(snapshot, nextEdge().orElseThrow());
        }
    }

    void write(DataOutput out) throws IOException {
        Binary.writeVarLong(nextTable, out);
        Binary.writeOptional(
                scan,
                (open, to) -> {
                    Binary.writeOptional(open.value(), RowKey::write, to);
                    Binary.writeList(open.spelled(), Row::write, to);
                    Binary.writeOptional(open.after(), Row::write, to);
                },
                out);
    }

    void read(DataInput in) throws IOException {
        nextTable = Binary.readVarInt(in);
        scan = Binary.readOptional(
                from -> new Scan(
                        Binary.readOptional(RowKey::read, from),
                        Binary.readList(Row::read, from),
                        Binary.readOptional(Row::read, from)),
                in);
    }

    /** The longest queue makes the fullest query. Corrections go first, since nothing is released until they are done. */
    private Optional<Edge> nextEdge() {
        return rows.edges.stream()
                .filter(edge -> !agenda.values.get(edge.place).isEmpty())
                .max(Comparator.comparing((Edge edge) -> !edge.link.kind().brings())
                        .thenComparing(edge -> agenda.values.get(edge.place).size()));
    }

    private void readKeys(RowSearch.Snapshot snapshot, LinkedTable table) {
        StoredQueue queue = agenda.suspects.get(table.place);
        Set<RowKey> keys = take(queue, limits.readValues(), key -> store.open(key, KnownRow::new).suspect);
        if (!keys.isEmpty()) {
            RowSearch.Search search = new RowSearch.Search(
                    table.plan(),
                    new RowSearch.Keyed(keys.stream().map(RowKey::values).toList()));
            puttingBack(
                    keys, queue, () -> snapshot.read(search, Integer.MAX_VALUE, found -> intake.learn(table, found)));
            keys.forEach(key -> intake.dropUnlessFound(table, key));
        }
    }

    private void readStarting(RowSearch.Snapshot snapshot) {
        LinkedTable table = rows.tables.get(nextTable);
        if (requireNonNull(table.plan().membership()).start() == Membership.Start.NONE
                || snapshot.read(
                                new RowSearch.Search(table.plan(), new RowSearch.Starting()),
                                limits.readRows(),
                                found -> intake.learn(table, found))
                        < limits.readRows()) {
            nextTable++;
        } else {
            scan = new Scan(null, List.of(), null);
        }
    }

    private void readValues(RowSearch.Snapshot snapshot, Edge edge) {
        StoredQueue queue = agenda.values.get(edge.place);
        Set<RowKey> values = take(queue, batches[edge.place], value -> isUnread(edge, store.open(value, Watch::new)));
        if (values.isEmpty()) {
            return;
        }
        List<Row> spelled = values.stream()
                .map(value -> Objects.requireNonNullElseGet(store.open(value, Watch::new).spelled, value::values))
                .toList();
        RowSearch.Search search = new RowSearch.Search(edge.to.plan(), new RowSearch.Joined(edge.link, spelled));
        long found =
                puttingBack(values, queue, () -> snapshot.read(search, limits.readRows(), row -> learn(edge, row)));
        if (found >= limits.readRows() && values.size() > 1) {
            batches[edge.place] = Math.max(1, values.size() / SHRINK);
            values.forEach(queue::add);
            return;
        }
        if (found >= limits.readRows()) {
            scan = new Scan(values.iterator().next(), spelled, null);
        } else if (found < limits.readRows() / 2) {
            batches[edge.place] = Math.min(limits.readValues(), 2 * batches[edge.place]);
        }
        for (RowKey value : values) {
            Watch watch = store.open(value, Watch::new);
            watch.complete = !edge.isCascade();
            watch.spelled = edge.isCascade() ? null : watch.spelled;
            store.changed(watch);
            if (edge.rank == Rank.WATCHED && watch.rows == 0) {
                intake.noteMissing(edge, value);
            }
        }
    }

    private void readRange(RowSearch.Snapshot snapshot, Scan open) {
        RowKey value = open.value();
        Edge edge = value == null ? null : edgeOf(value);
        // A value that has been given up meanwhile is read from its start, should it be offered again.
        if (value != null && !edgeOf(value).isCascade() && !store.open(value, Watch::new).complete) {
            scan = null;
            return;
        }
        LinkedTable table = edge == null ? rows.tables.get(nextTable) : edge.to;
        RowSearch.Wanted wanted =
                edge == null ? new RowSearch.Starting() : new RowSearch.Joined(edge.link, open.spelled());
        Row upTo = snapshot.bound(new RowSearch.Search(table.plan(), wanted, open.after(), null), limits.readRows());
        snapshot.read(
                new RowSearch.Search(table.plan(), wanted, open.after(), upTo),
                Integer.MAX_VALUE,
                edge == null ? found -> intake.learn(table, found) : found -> learn(edge, found));
        scan = upTo == null ? null : new Scan(value, open.spelled(), upTo);
        nextTable += upTo == null && edge == null ? 1 : 0;
    }

    private void learn(Edge edge, RowSearch.Found found) {
        if (edge.isCascade()) {
            intake.cascade(edge.to, found.facts(), edge.link.toSides().stream().anyMatch(edge.to::isKey));
        } else if (!rows.isOffered(edge.end.valueOf(found.facts()))) {
            throw new PenstockException(
                    ErrorCode.INVALID_FILTER,
                    "Cannot follow the link %s: the source joins %s to a row in the scope, but Penstock does not find their linked columns equal. Link the tables by other columns."
                            .formatted(edge.link, RowNames.of(edge.to.plan(), found.row())));
        }
        intake.learn(edge.to, found);
    }

    private Edge edgeOf(RowKey value) {
        return rows.edges.get(Shelf.placeOf(value));
    }

    private static boolean isUnread(Edge edge, Watch watch) {
        return edge.isCascade() ? watch.spelled != null : watch.offers > 0 && !watch.complete;
    }

    private static Set<RowKey> take(StoredQueue queue, int most, Predicate<RowKey> wanted) {
        Set<RowKey> taken = new LinkedHashSet<>();
        for (long left = Math.min(most, queue.size()); left > 0; left--) {
            Optional.of(queue.remove()).filter(wanted).ifPresent(taken::add);
        }
        return taken;
    }

    private static long puttingBack(Set<RowKey> taken, StoredQueue queue, LongSupplier read) {
        try {
            return read.getAsLong();
        } catch (RowSearch.Stale | PenstockException e) {
            taken.forEach(queue::add);
            throw e;
        }
    }
}
