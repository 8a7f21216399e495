package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out the rank of each known row of a family, from the values that the others offer. A rank rises at once. It falls by steps of the {@link Agenda}, since one
 * row can take millions with it:
 *
 * <ol>
 *   <li>Each row that a lost offer supported falls to the rank that it has without any link on a cycle. Counts cannot be believed there, or two rows that support
 *       each other would stay for ever.
 *   <li>Once nothing more falls, those that still have support rise again.
 *   <li>The rest are forgotten.
 * </ol>
 */
final class KnownRows {
    final List<LinkedTable> tables = new ArrayList<>();
    final List<Edge> edges = new ArrayList<>();
    private final LinkStore store;
    private final Agenda agenda;
    private final Ledger ledger;
    private final Strays strays;
    private final LinkIndex index;
    private final boolean hasCycle;

    KnownRows(
            Family family,
            Scope plans,
            Shelf shelf,
            LinkStore store,
            Agenda agenda,
            Ledger ledger,
            Strays strays,
            LinkIndex index) {
        this.store = store;
        this.agenda = agenda;
        this.ledger = ledger;
        this.strays = strays;
        this.index = index;
        this.hasCycle = family.allLinks().stream().anyMatch(link -> !link.kind().cascades() && family.isOnCycle(link));
        family.tables().forEach(name -> tables.add(new LinkedTable(plans.table(name), tables.size(), shelf)));
        for (Link link : family.allLinks()) {
            LinkedTable to = tables.get(family.tables().indexOf(link.to()));
            boolean hasStart = !link.kind().cascades() || family.isWatched(link);
            edges.add(new Edge(
                    family,
                    edges.size(),
                    hasStart ? tables.get(family.tables().indexOf(link.from())) : null,
                    to,
                    shelf));
        }
    }

    LinkedTable tableOf(RowKey row) {
        return tables.get(Shelf.placeOf(row));
    }

    /** Returns the rank that a row with these facts has support for. */
    Rank supportOf(LinkedTable table, Row facts, boolean onCycles) {
        boolean passes = Facts.isYes(facts, Facts.PASSES);
        Rank best = passes && Facts.isYes(facts, Facts.STARTS) ? Rank.BELONGS : Rank.NONE;
        for (Edge edge : table.into) {
            if (edge.rank.isAbove(best)
                    && (passes || edge.rank != Rank.BELONGS)
                    && (onCycles || !edge.cyclic)
                    && isOffered(edge.end.valueOf(facts))) {
                best = edge.rank;
            }
        }
        return best;
    }

    boolean isOffered(@Nullable RowKey value) {
        Watch watch = value == null ? null : store.find(value, Watch::new);
        return watch != null && watch.offers > 0;
    }

    /** Notes a row that is not kept, or no longer. No value that it has can go without a read from now on, unless that is offered and the row fails its filter. */
    void noteDropped(LinkedTable table, Row facts) {
        for (Edge edge : table.into) {
            RowKey value = edge.end.valueOf(facts);
            if (value != null) {
                strays.noteDropped(value);
                // A value outlives its offers only while it is among the spare ones.
                Watch watch = !agenda.spare.isEmpty() ? store.find(value, Watch::new) : null;
                if (watch != null && watch.offers == 0 && watch.complete) {
                    watch.complete = false;
                    store.changed(watch);
                }
            }
        }
    }

    /** The facts are null if the row is gone. */
    void setFacts(LinkedTable table, KnownRow row, @Nullable Row facts) {
        Row before = row.facts;
        if (Objects.equals(before, facts) && row.isInScope()) {
            ledger.review(table, row);
            return;
        }
        if (facts == null) {
            fall(table, row, Rank.NONE);
        } else if (before != null && mayLoseSupport(table, before, facts)) {
            fall(table, row, supportOf(table, facts, false));
        }
        row.facts = facts;
        row.pages = row.pages.length == table.into.size() ? row.pages : new int[table.into.size()];
        for (Edge edge : table.into) {
            reindex(edge, row, edge.end.valueOf(before), edge.end.valueOf(facts));
        }
        for (Edge edge : table.out) {
            if (edge.isOfferedBy(row.rank) && !Objects.equals(edge.start.valueOf(before), edge.start.valueOf(facts))) {
                withdraw(edge, before);
                offer(edge, facts);
            }
        }
        if (facts == null) {
            ledger.loseCells(row);
            ledger.review(table, row);
        } else {
            rise(table, row);
        }
    }

    /** Takes one step of the agenda, which must have one. */
    void step() {
        if (!agenda.lost.isEmpty()) {
            RowKey page = agenda.lost.remove();
            Edge edge = edges.get(Shelf.placeOf(page));
            for (KnownRow row : rowsOf(edge, page, agenda.lost)) {
                if (row.rank == edge.rank) {
                    lose(edge.to, row);
                }
            }
        } else if (!agenda.gained.isEmpty()) {
            gain(agenda.gained.remove());
        } else if (!agenda.spare.isEmpty()) {
            free(agenda.spare.remove());
        } else {
            RowKey page = agenda.cascaded.remove();
            Edge edge = edges.get(Shelf.placeOf(page));
            rowsOf(edge, page, agenda.cascaded).forEach(row -> ledger.suspect(edge.to, row));
        }
        store.trim();
    }

    private List<KnownRow> rowsOf(Edge edge, RowKey page, StoredQueue rest) {
        return index.take(edge, page, rest).stream()
                .map(key -> store.open(key, KnownRow::new))
                .toList();
    }

    private static boolean mayLoseSupport(LinkedTable table, Row before, Row after) {
        return Facts.isYes(before, Facts.PASSES) != Facts.isYes(after, Facts.PASSES)
                || Facts.isYes(before, Facts.STARTS) != Facts.isYes(after, Facts.STARTS)
                || table.into.stream()
                        .anyMatch(edge -> !Objects.equals(edge.end.valueOf(before), edge.end.valueOf(after)));
    }

    private void reindex(Edge edge, KnownRow row, @Nullable RowKey before, @Nullable RowKey after) {
        if (before != null && !before.equals(after)) {
            index.remove(edge, store.open(before, Watch::new), row.pages[edge.entrance], row.key);
        }
        if (after != null && !after.equals(before)) {
            row.pages[edge.entrance] = index.add(edge, store.open(after, Watch::new), row.key);
        }
    }

    private void lose(LinkedTable table, KnownRow row) {
        if (!fall(table, row, supportOf(table, requireNonNull(row.facts), false))) {
            return;
        }
        // Without a cycle nothing falls that could rise again, so one visit to a row will do.
        if (hasCycle || !agenda.gained.isEmpty()) {
            agenda.gained.add(row.key);
        } else {
            free(row.key);
        }
    }

    /** Returns whether the row's rank was higher. */
    private boolean fall(LinkedTable table, KnownRow row, Rank rank) {
        if (!row.rank.isAbove(rank)) {
            return false;
        }
        for (Edge edge : table.out) {
            if (edge.isOfferedBy(row.rank) && !edge.isOfferedBy(rank)) {
                withdraw(edge, row.facts);
            }
        }
        row.rank = rank;
        store.changed(row);
        return true;
    }

    private void rise(LinkedTable table, KnownRow row) {
        Rank rank = row.rank == Rank.BELONGS ? row.rank : supportOf(table, requireNonNull(row.facts), true);
        if (rank.isAbove(row.rank)) {
            for (Edge edge : table.out) {
                if (edge.isOfferedBy(rank) && !edge.isOfferedBy(row.rank)) {
                    offer(edge, row.facts);
                }
            }
            row.rank = rank;
        }
        if (row.isInScope()) {
            ledger.review(table, row);
        } else {
            store.changed(row);
            agenda.spare.add(row.key);
        }
    }

    private void offer(Edge edge, @Nullable Row facts) {
        RowKey value = edge.start.valueOf(facts);
        if (value != null) {
            Watch watch = store.open(value, Watch::new);
            if (watch.offers++ == 0) {
                watch.spelled = edge.start.spelledIn(requireNonNull(facts));
                agenda.gained.add(value);
            }
            store.changed(watch);
        }
    }

    private void withdraw(Edge edge, @Nullable Row facts) {
        RowKey value = edge.start.valueOf(facts);
        if (value != null) {
            Watch watch = store.open(value, Watch::new);
            if (--watch.offers == 0) {
                agenda.spare.add(value);
            }
            if (watch.rows > 0 && (watch.offers == 0 || edge.cyclic)) {
                agenda.lost.add(value);
            }
            store.changed(watch);
        }
    }

    private void gain(RowKey key) {
        if (Shelf.isOf(Shelf.Part.ROW, key)) {
            KnownRow row = store.open(key, KnownRow::new);
            if (row.facts != null) {
                rise(tableOf(key), row);
            }
            return;
        }
        Edge edge = edges.get(Shelf.placeOf(key));
        for (KnownRow row : rowsOf(edge, key, agenda.gained)) {
            if (edge.rank.isAbove(row.rank)) {
                rise(edge.to, row);
            }
        }
        Watch watch = Shelf.isOf(Shelf.Part.WATCH, key) ? store.open(key, Watch::new) : null;
        if (watch != null && watch.offers > 0 && !watch.complete) {
            if (edge.endsAtKey && watch.rows > 0) {
                watch.complete = true;
                store.changed(watch);
            } else {
                agenda.values.get(edge.place).add(key);
            }
        }
    }

    private void free(RowKey key) {
        if (Shelf.isOf(Shelf.Part.WATCH, key)) {
            Watch watch = store.open(key, Watch::new);
            if (watch.offers == 0) {
                watch.complete = false;
                watch.spelled = null;
                store.changed(watch);
            }
            return;
        }
        KnownRow row = store.open(key, KnownRow::new);
        LinkedTable table = tableOf(key);
        Row facts = row.facts;
        if (facts != null && row.rank == Rank.NONE) {
            noteDropped(table, facts);
            setFacts(table, row, null);
        } else if (row.rank == Rank.WATCHED) {
            ledger.loseCells(row);
            ledger.review(table, row);
        }
    }
}
