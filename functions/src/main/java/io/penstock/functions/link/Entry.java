package io.penstock.functions.link;

import io.penstock.model.row.RowKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Something that the {@link LinkStore} holds under a key. It is changed in place, and the store is then told. */
abstract class Entry {
    final RowKey key;

    // These fields are the store's own.
    boolean stored;
    boolean dirty;
    long countedBytes;

    Entry(RowKey key) {
        this.key = key;
    }

    /** An entry that is empty is not stored. */
    abstract boolean isEmpty();

    /** Returns a rough size, without the key. */
    abstract long heapBytes();

    abstract void write(DataOutput out) throws IOException;

    /** The entry must still be empty. */
    abstract void read(DataInput in) throws IOException;
}
