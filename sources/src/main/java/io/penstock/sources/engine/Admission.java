package io.penstock.sources.engine;

import io.penstock.model.position.Position;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Optional;

/**
 * Brings a scope's awaited tables into a log that is being read without them. Once that has come far enough it is closed, and
 * opened again at the same position with them. Their rows are read after that, by a {@link TrailingChunkReader}.
 */
public interface Admission {
    /** Returns the position from which the log has every change to the awaited tables, in the form in which they are planned. */
    Position earliest();

    /** Returns false if {@link #joinAt} would surely give nothing, which spares closing the log. It asks no server. */
    default boolean isReadyAt(LogStart reached) {
        return true;
    }

    /**
     * Gives the notes with which the log is opened again with these tables, and watches them from then on. It is called while the
     * log is closed, and waits for no transaction. A table that is no longer exactly as planned is outdated.
     *
     * @param reached contains {@link #earliest}
     * @param tables those that are new to the log
     * @return empty if the log must be read further first, or the catalog is locked
     */
    Optional<String> joinAt(LogStart reached, List<TablePlan> tables);
}
