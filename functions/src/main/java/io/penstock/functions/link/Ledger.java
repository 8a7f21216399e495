package io.penstock.functions.link;

import io.penstock.model.row.Row;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.RowSize;
import org.jspecify.annotations.Nullable;

/** What the sinks are owed of one family's rows, coalesced by key. */
final class Ledger {
    private final LinkStore store;
    private final Agenda agenda;
    private final boolean takesPatches;

    Ledger(LinkStore store, Agenda agenda, boolean takesPatches) {
        this.store = store;
        this.agenda = agenda;
        this.takesPatches = takesPatches;
    }

    /** @param replace whether they are of a new row, and not an update's */
    void addCells(LinkedTable table, KnownRow row, Row cells, boolean replace) {
        Row earlier = row.cells;
        if (replace && cells.isPartial()) {
            loseCells(row);
        }
        row.cells = table.toStore(RowSize.requireFits(
                table.plan(), earlier == null || replace ? cells : cells.filledFrom(table.inShape(earlier))));
    }

    /** This is called for a row that is gone, or whose changes are not kept. */
    void loseCells(KnownRow row) {
        row.cells = null;
        row.held = row.held == KnownRow.Held.YES ? KnownRow.Held.UNSURE : row.held;
    }

    /** Follows every change to a row, and has it written or read if it needs that. */
    void review(LinkedTable table, KnownRow row) {
        Row cells = row.cells;
        boolean isCurrent = row.held == KnownRow.Held.YES && cells == null;
        if (!row.owed && (row.isInScope() ? !isCurrent : row.held != KnownRow.Held.NO)) {
            row.owed = true;
            agenda.owed.add(row.key);
        }
        boolean isWhole = cells != null && !cells.isPartial();
        if (row.isInScope() && !isCurrent && !isWhole && !(row.held == KnownRow.Held.YES && takesPatches)) {
            suspect(table, row);
        }
        store.changed(row);
    }

    /** Has the row read by its key. */
    void suspect(LinkedTable table, KnownRow row) {
        if (!row.suspect) {
            row.suspect = true;
            agenda.suspects.get(table.place).add(row.key);
            store.changed(row);
        }
    }

    /** This may be called only while every known row is current. Returns null if the sinks need nothing after all. */
    Element.@Nullable Write pay(int scope, LinkedTable table, KnownRow row) {
        Row cells = row.isInScope() ? row.cells : null;
        boolean held = row.held != KnownRow.Held.NO;
        boolean isNeeded = row.isInScope() ? cells != null : held;
        Element.Write write = !isNeeded
                ? null
                : new Element.Write(
                        Element.UNORDERED,
                        scope,
                        row.key.in(table.plan().id()),
                        Move.of(row.isInScope() ? held : row.held != KnownRow.Held.UNSURE_IN_TARGET, row.isInScope()),
                        cells == null ? null : table.inShape(cells),
                        null);
        row.held = row.isInScope() ? KnownRow.Held.YES : KnownRow.Held.NO;
        row.cells = null;
        row.owed = false;
        store.changed(row);
        return write;
    }
}
