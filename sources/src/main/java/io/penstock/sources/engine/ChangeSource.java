package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What the source operator needs of anything with a log. One that starts from a seed and has no filters needs no more; a
 * {@link SourceEngine} has the rest.
 */
public interface ChangeSource extends Serializable {
    Position.Format positions();

    /** Refuses if the log from that position is gone, belongs to another server, or is being read by someone else. */
    LogReader openLog(Scope scope, LogStart start, Path spillDirectory);

    /**
     * Readies the source for the scope's awaited tables, and lets go of those that the scope no longer has. The log may be open on
     * its other tables meanwhile. It can wait long for the source's transactions, and ends on an interrupt.
     */
    Admission admit(Scope scope, Path spillDirectory);

    /** Opens a reader for tables that the log has been read with up to the position. It waits for no transaction. */
    TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory);

    /** Returns whether a trailing reader gives the rows exactly as of the position that it was opened at, so that the log must wait for it. */
    default boolean copiesAtPosition() {
        return false;
    }

    /**
     * Returns whether its reader tells of altered columns as soon as it is opened, and not at their place in the log. If not, a
     * read-back can ask for a column that is gone.
     */
    default boolean altersAhead() {
        return false;
    }

    /** Asks what has become of these tables, which the log has under these names at that place. */
    default NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        return NewNames.NONE;
    }

    /** Returns the engine that filters need, as does a copy that is no seed. */
    default SourceEngine database() {
        return (SourceEngine) this;
    }
}
