package io.penstock.functions.link;

import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Family;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.Consumer;

/** All that the linker has of one copy of one family. */
final class FamilyState {
    final Shelf shelf;
    final Agenda agenda;
    final KnownRows rows;
    final Intake intake;
    final Searches searches;
    private final LinkStore store;
    private final Ledger ledger;

    FamilyState(Family family, Scope plans, Shelf shelf, Linker.Shared shared) {
        this.shelf = shelf;
        this.store = shared.store();
        this.agenda = new Agenda(family, shelf, store, shared.limits());
        this.ledger = new Ledger(store, agenda, shared.takesPatches());
        this.rows = new KnownRows(
                family,
                plans,
                shelf,
                store,
                agenda,
                ledger,
                shared.strays(),
                new LinkIndex(store, shared.limits().pageKeys()));
        this.intake = new Intake(store, agenda, rows, ledger, shared.strays());
        this.searches = new Searches(store, agenda, rows, intake, shared.limits());
    }

    /** Tells the family from every other family of its scope, and from the other copies of its own. */
    static String nameOf(Family family, Scope plans) {
        return family.digest() + " " + plans.table(family.tables().get(0)).copy();
    }

    /** Returns whether it knows every row in the scope, provided that the log has passed its queries. */
    boolean isComplete() {
        return !agenda.hasSteps() && searches.isDone();
    }

    /** Returns whether every row that it holds to be in the scope is so, provided that the log has passed its queries. */
    boolean isSound() {
        return !agenda.hasSteps() && !searches.mayCorrect();
    }

    /** Returns how many rows it has taken off what is owed. */
    long release(int scope, long most, Consumer<Element.Write> out) {
        long count = Math.min(most, agenda.owed.size());
        for (long left = count; left > 0; left--) {
            RowKey key = agenda.owed.remove();
            Element.Write write = ledger.pay(scope, rows.tableOf(key), store.open(key, KnownRow::new));
            if (write != null) {
                out.accept(write);
            }
            store.trim();
        }
        return count;
    }

    void write(DataOutput out) throws IOException {
        agenda.write(out);
        searches.write(out);
        for (LinkedTable table : rows.tables) {
            table.write(out);
        }
    }

    /** Reads into a state that is new, and returns it. */
    FamilyState read(DataInput in) throws IOException {
        agenda.read(in);
        searches.read(in);
        for (LinkedTable table : rows.tables) {
            table.read(in);
        }
        return this;
    }
}
