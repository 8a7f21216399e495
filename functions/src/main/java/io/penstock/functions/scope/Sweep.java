package io.penstock.functions.scope;

import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A walk over every key, which frees the state of tables whose generations have been raised. It can be done in slices. */
public final class Sweep implements AutoCloseable {
    private static final int KEYS_PER_SLICE = 4096;

    private final Stream<RowKey> all;
    private final Iterator<RowKey> left;
    private final Consumer<RowKey> visit;

    public Sweep(KeyedStore store, Consumer<RowKey> visit) {
        this.all = store.keys();
        this.left = all.iterator();
        this.visit = visit;
    }

    /** Returns false once there are no more keys. */
    public boolean visitSome() {
        for (int count = 0; count < KEYS_PER_SLICE && left.hasNext(); count++) {
            visit.accept(left.next());
        }
        return left.hasNext();
    }

    /** Walks to the end, and closes. */
    public void finish() {
        try (all) {
            left.forEachRemaining(visit);
        }
    }

    @Override
    public void close() {
        all.close();
    }

    /** Returns a delete for a changelog. The delete takes the place in the log of the TRUNCATE, which comes just before its marker. */
    public static Element.Write delete(RowKey key, Element.Marker marker) {
        return new Element.Write(marker.sequence() - 1, key, Move.OUT, null, null);
    }
}
