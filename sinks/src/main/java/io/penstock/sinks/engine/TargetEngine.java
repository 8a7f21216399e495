package io.penstock.sinks.engine;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One target database, for one pipeline. Whatever it opens has a connection of its own, and is used by one thread. */
public interface TargetEngine extends Target {
    /** The tables that its claim creates get their keys alone. */
    default SinkProgress progress(Scope scope) {
        return progress(scope, Blueprint.KEYS_ONLY);
    }

    TargetSession openSession(Scope scope, String lineage);

    @Override
    DatabaseAdmin openAdmin();

    TargetAudit openAudit();

    /** Shuts out older writers, and creates or alters the tables. They must all be awaited. */
    Refresh openRefresh(Scope scope, Blueprint blueprint);

    /** The condition is in the target's own SQL. If it is null, any row may be inserted. */
    Refill openRefill(List<TablePlan> tables, @Nullable String where);

    /** Builds all that has waited for the rows, on so many connections, once the lineage's job has ended. */
    BuildStatus build(Scope scope, Blueprint blueprint, String lineage, int connections);
}
