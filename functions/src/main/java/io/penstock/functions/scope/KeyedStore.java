package io.penstock.functions.scope;

import io.penstock.model.row.RowKey;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keyed state of one subtask: some bytes for each key that it owns. */
public interface KeyedStore {
    byte @Nullable [] get(RowKey key);

    /** Null removes the key. */
    void put(RowKey key, byte @Nullable [] value);

    /** Returns the keys as they are now. The store may be changed while they are read. */
    Stream<RowKey> keys();
}
