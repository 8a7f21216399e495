package io.penstock.functions.link;

import io.penstock.model.table.Family;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The work that one family has yet to do. It is all stored, so a checkpoint can fall between any two steps of it. */
final class Agenda {
    /** Pages of the index whose rows may have lost their rank. */
    final StoredQueue lost;

    /** Rows, and pages of the index, that may have gained one. These wait for all that is lost. */
    final StoredQueue gained;

    /** Rows and values that may be needed no more. These wait for all that is gained. */
    final StoredQueue spare;

    /** Pages of the index whose rows a cascade may have changed. */
    final StoredQueue cascaded;

    /** Rows for the next release. */
    final StoredQueue owed;

    /** For each table, the rows to read by their keys. */
    final List<StoredQueue> suspects = new ArrayList<>();

    /** For each link, the values to read. */
    final List<StoredQueue> values = new ArrayList<>();

    private final List<StoredQueue> all = new ArrayList<>();
    private final StoredQueue.Total steps = new StoredQueue.Total();
    private final StoredQueue.Total corrections = new StoredQueue.Total();
    private final StoredQueue.Total additions = new StoredQueue.Total();

    Agenda(Family family, Shelf shelf, LinkStore store, Limits limits) {
        Function<StoredQueue.Total, StoredQueue> queues = total -> {
            StoredQueue queue =
                    new StoredQueue(store, shelf.slot(Shelf.Part.QUEUE_PAGE, all.size()), limits.pageKeys(), total);
            all.add(queue);
            return queue;
        };
        lost = queues.apply(steps);
        gained = queues.apply(steps);
        spare = queues.apply(steps);
        cascaded = queues.apply(steps);
        owed = queues.apply(new StoredQueue.Total());
        family.tables().forEach(table -> suspects.add(queues.apply(corrections)));
        family.allLinks().forEach(link -> values.add(queues.apply(link.kind().brings() ? additions : corrections)));
    }

    /** Returns whether there is work that needs no query. */
    boolean hasSteps() {
        return !steps.isZero();
    }

    /** Returns whether there are queries that may show a known row to be wrong. */
    boolean hasCorrections() {
        return !corrections.isZero();
    }

    /** Returns whether there are queries that can only find more rows. */
    boolean hasAdditions() {
        return !additions.isZero();
    }

    void write(DataOutput out) throws IOException {
        for (StoredQueue queue : all) {
            queue.write(out);
        }
    }

    void read(DataInput in) throws IOException {
        for (StoredQueue queue : all) {
            queue.read(in);
        }
    }
}
