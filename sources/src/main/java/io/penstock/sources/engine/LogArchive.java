package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import java.io.Serializable;
import java.util.function.Consumer;

/** Knows what a stretch of log did to a scope, when the source itself has let go of it. */
public interface LogArchive extends Serializable {
    /** Hears, in order, of the keys that the stretch wrote or deleted. */
    interface Listener {
        void key(RowKey key, boolean held);

        void truncate(long table);
    }

    /**
     * Gives the changes after one position and up to a later one.
     *
     * @return the engine's notes for opening the log at the second; the given ones, if it has none that are newer
     */
    String readKeys(Position from, Position to, String notes, Listener listener);

    /** Gives the keys of the rows that it holds from transactions after the position in which anything was read back. */
    void readBackAfter(Position from, Consumer<RowKey> keys);
}
