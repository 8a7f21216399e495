package io.penstock.model.position;

import java.io.Serializable;

/** A point between two transactions of one source's log. It is opaque outside its engine. */
public interface Position {
    boolean contains(Transaction transaction);

    boolean contains(Position other);

    Position plus(Transaction transaction);

    /** Returns a position that contains both. Where one of any two positions contains the other, that is the answer. */
    default Position union(Position other) {
        return contains(other) ? this : other;
    }

    /** Returns whether nothing that it contains can still come in the log, once this transaction is the next. Returns false where the order is partial. */
    default boolean endsBefore(Transaction next) {
        return false;
    }

    /** Returns the stored form, which names its own version and the source's identity. */
    String text();

    /** Reads the stored form. */
    @FunctionalInterface
    interface Format extends Serializable {
        Position parse(String text);
    }
}
