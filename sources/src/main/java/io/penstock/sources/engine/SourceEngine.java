package io.penstock.sources.engine;

import io.penstock.model.feedback.CatalogCheck;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.position.Capabilities;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.List;

/** One source database, for one pipeline. Whatever it opens has connections of its own, and is used by one thread. */
public interface SourceEngine extends ChangeSource {
    Capabilities capabilities();

    /**
     * Makes the source keep its log from now on, and waits until a query sees everything before that position.
     *
     * @param restart whether what an earlier start left at the source is ours to replace
     */
    LogStart begin(Scope scope, boolean restart);

    ChunkReader openChunkReader();

    FilterEvaluator openEvaluator();

    RowLookup openLookup();

    RowSearch openSearch();

    /** Refuses a table that is no longer as it was planned. */
    OneSnapshot openSnapshot(List<TablePlan> tables, int readers);

    SourceAdmin openAdmin();

    /** The default is for a log whose transactions are all {@linkplain Transaction#confirmed confirmed}. */
    default CatalogCheck catalogCheck() {
        return (scope, notes) -> true;
    }
}
