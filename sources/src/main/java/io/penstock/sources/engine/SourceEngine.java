package io.penstock.sources.engine;

import io.penstock.model.Capabilities;
import io.penstock.model.Position;
import io.penstock.model.RowLookup;
import io.penstock.model.table.Scope;
import java.io.Serializable;
import java.nio.file.Path;

/** One source database, for one pipeline. Whatever it opens has connections of its own, and is used by one thread. */
public interface SourceEngine extends Serializable {
    Capabilities capabilities();

    Position.Format positions();

    /**
     * Makes the source keep its log from now on, and waits until a query sees everything before that position.
     *
     * @param restart whether what an earlier start left at the source is ours to replace
     */
    LogStart begin(Scope scope, boolean restart);

    ChunkReader openChunkReader();

    /** Refuses if the log from that position is gone, belongs to another server, or is being read by someone else. */
    LogReader openLog(Scope scope, LogStart start, Path spillDirectory);

    Oracle openOracle();

    RowLookup openLookup();

    SourceAdmin openAdmin();
}
