package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.RowSearch;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.LinkedChange.Effect;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import java.util.Objects;
import java.util.Optional;

/** Takes in what the log and the queries tell of one family's rows. A row that nothing supports is dropped at once, and so costs no state. */
final class Intake {
    private final LinkStore store;
    private final Agenda agenda;
    private final KnownRows rows;
    private final Ledger ledger;
    private final Strays strays;
    private long foundRows;

    Intake(LinkStore store, Agenda agenda, KnownRows rows, Ledger ledger, Strays strays) {
        this.store = store;
        this.agenda = agenda;
        this.rows = rows;
        this.ledger = ledger;
        this.strays = strays;
    }

    /** @param isExact whether the known rows are the source's as of this change, so that none can have an inserted row's key */
    void change(LinkedTable table, Element.LinkedChange change, boolean isExact) {
        if (change.effect() == Effect.CASCADE_FROM || change.effect() == Effect.CASCADE_TO) {
            table.into.stream()
                    .filter(edge -> edge.end.hasAllOf(change.facts()))
                    .forEach(edge -> cascade(edge, edge.end, change.facts(), change.effect() == Effect.CASCADE_TO));
        } else {
            changeRow(table, change, isExact);
        }
        store.trim();
    }

    private void changeRow(LinkedTable table, Element.LinkedChange change, boolean isExact) {
        RowKey key = change.key().in(table.slot);
        Effect effect = change.effect();
        Row facts = change.facts();
        boolean isNew = effect == Effect.INSERT;
        KnownRow row = isNew && isExact ? null : store.find(key, KnownRow::new);
        if (!isNew && (effect != Effect.UPDATE || mayFreeValue(table, facts))) {
            strays.noteFreed(table);
        }
        if (isNew) {
            cascade(table, facts, false);
        }
        Row known = row == null ? null : row.facts;
        Row merged = known != null && effect == Effect.UPDATE ? facts.filledFrom(known) : facts;
        if (effect == Effect.DELETE) {
            if (row != null) {
                rows.setFacts(table, row, null);
            }
        } else if (effect == Effect.UNCERTAIN || merged.isPartial()) {
            if (known != null || mayEnter(table, facts, effect != Effect.UPDATE)) {
                ledger.suspect(table, store.open(key, KnownRow::new));
            } else {
                rows.noteDropped(table, facts);
            }
        } else if (known != null || rows.supportOf(table, merged, true) != Rank.NONE) {
            row = store.open(key, KnownRow::new);
            ledger.addCells(table, row, requireNonNull(change.row()), isNew);
            rows.setFacts(table, row, merged);
            spareReads(table, row, merged, isNew);
        } else {
            rows.noteDropped(table, merged);
        }
    }

    void truncate(LinkedTable table) {
        strays.noteFreed(table);
        store.forEachKey(table.slot, key -> rows.setFacts(table, store.open(key, KnownRow::new), null));
    }

    long foundRows() {
        return foundRows;
    }

    /** Takes in a row that a query has found. */
    void learn(LinkedTable table, RowSearch.Found found) {
        foundRows++;
        RowKey key = table.plan().keyOfOutputRow(found.row()).in(table.slot);
        KnownRow row = store.open(key, KnownRow::new);
        if (row.suspect || row.facts == null) {
            row.suspect = false;
            ledger.addCells(table, row, found.row(), true);
            rows.setFacts(table, row, found.facts());
        }
        store.trim();
    }

    /** This is called for a key that was asked for, once the query's rows have been learned. */
    void dropUnlessFound(LinkedTable table, RowKey key) {
        KnownRow row = store.open(key, KnownRow::new);
        if (row.suspect) {
            row.suspect = false;
            Optional.ofNullable(row.facts).ifPresent(facts -> cascade(table, facts, false));
            rows.setFacts(table, row, null);
        }
        store.trim();
    }

    /**
     * The sinks may have any version of the row, or none. What is known of it may be wrong too, as after a write that was kept out of the log.
     *
     * @param wasInScope whether the key is known to have been in the scope
     */
    void doubt(LinkedTable table, RowKey key, boolean wasInScope) {
        KnownRow row = store.open(key.in(table.slot), KnownRow::new);
        boolean backupMayHold = wasInScope || row.held == KnownRow.Held.YES || row.held == KnownRow.Held.UNSURE;
        row.held = backupMayHold ? KnownRow.Held.UNSURE : KnownRow.Held.UNSURE_IN_TARGET;
        ledger.suspect(table, row);
        ledger.review(table, row);
        store.trim();
    }

    /**
     * Takes in that a watched parent has gone, or has come. The known rows that refer to it are read again: if it has come, then a cascade may have taken them along with an earlier
     * row of its key.
     *
     * @param hasMoved whether it had another key before, from which a cascade may have brought rows that are not known
     */
    void cascade(LinkedTable table, Row facts, boolean hasMoved) {
        for (Edge edge : table.out) {
            cascade(edge, edge.start, facts, hasMoved);
        }
    }

    /** Notes a watched parent that a query has not found. */
    void noteMissing(Edge watching, RowKey value) {
        for (Edge edge : watching.to.out) {
            if (edge.isCascade() && edge.link.isReverseOf(watching.link)) {
                suspectRowsAt(edge.sameValueAs(value));
            }
        }
    }

    private void cascade(Edge edge, Edge.End end, Row facts, boolean bringsRows) {
        RowKey value = edge.isCascade() ? end.valueOf(facts) : null;
        if (value != null) {
            suspectRowsAt(value);
        }
        if (value != null && bringsRows && edge.link.kind() == Link.Kind.CASCADES_UPDATE) {
            Watch watch = store.open(value, Watch::new);
            watch.spelled = Objects.requireNonNullElseGet(end.spelledIn(facts), value::values);
            store.changed(watch);
            agenda.values.get(edge.place).add(value);
        }
    }

    private void suspectRowsAt(RowKey value) {
        Watch watch = store.find(value, Watch::new);
        if (watch != null && watch.rows > 0) {
            agenda.cascaded.add(value);
        }
    }

    /** A value that a trusted key has not seen before has no rows to read. A parent that a query has missed is not asked for again, so its child is. */
    private void spareReads(LinkedTable table, KnownRow row, Row facts, boolean isInserted) {
        for (Edge edge : table.out) {
            boolean isFresh = isInserted && edge.link.trusted();
            RowKey value = (isFresh || edge.rank == Rank.WATCHED) && edge.isOfferedBy(row.rank)
                    ? edge.start.valueOf(facts)
                    : null;
            Watch watch = value == null ? null : store.open(value, Watch::new);
            if (watch != null && isFresh && !strays.mayHaveRows(table, watch.key)) {
                watch.complete = true;
                store.changed(watch);
            } else if (watch != null && edge.rank == Rank.WATCHED && watch.complete && watch.rows == 0) {
                ledger.suspect(table, row);
            }
        }
    }

    /**
     * Returns whether a change that leaves some facts open can have given support to a row that had none.
     *
     * @param isAllNew whether the absent facts may have changed too
     */
    private boolean mayEnter(LinkedTable table, Row facts, boolean isAllNew) {
        boolean mayPass = mayHold(facts, Facts.PASSES);
        boolean passesAnew = isAllNew || (table.passesVaries && !facts.isAbsent(Facts.PASSES));
        if (mayPass
                && mayHold(facts, Facts.STARTS)
                && (passesAnew || (table.startsVaries && !facts.isAbsent(Facts.STARTS)))) {
            return true;
        }
        for (Edge edge : table.into) {
            boolean isTouched = isAllNew || edge.end.isTouched(facts);
            boolean matters =
                    edge.rank == Rank.BELONGS ? mayPass && (isTouched || passesAnew) : isTouched && !edge.isCascade();
            if (matters && (edge.end.isOpen(facts) || rows.isOffered(edge.end.valueOf(facts)))) {
                return true;
            }
        }
        return false;
    }

    private static boolean mayFreeValue(LinkedTable table, Row facts) {
        for (Edge edge : table.out) {
            if (edge.link.trusted() && edge.start.isTouched(facts)) {
                return true;
            }
        }
        return false;
    }

    private static boolean mayHold(Row facts, int verdict) {
        return facts.isAbsent(verdict) || Facts.isYes(facts, verdict);
    }
}
