package io.penstock.sources.engine;

import io.penstock.model.Position;
import io.penstock.model.table.Scope;
import java.io.Serializable;
import java.nio.file.Path;

/**
 * What the source operator needs of anything with a log. One that starts from a seed and has no filters needs no more; a
 * {@link SourceEngine} has the rest.
 */
public interface ChangeSource extends Serializable {
    Position.Format positions();

    /** Refuses if the log from that position is gone, belongs to another server, or is being read by someone else. */
    LogReader openLog(Scope scope, LogStart start, Path spillDirectory);

    /** While the log is closed. Also lets go of the tables that the scope no longer has. */
    Admission admit(Scope scope, Path spillDirectory);

    /** For a copy that is no seed, and for filters. */
    default SourceEngine database() {
        return (SourceEngine) this;
    }
}
