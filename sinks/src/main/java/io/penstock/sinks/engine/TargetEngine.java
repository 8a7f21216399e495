package io.penstock.sinks.engine;

import io.penstock.model.SinkProgress;
import io.penstock.model.table.Scope;
import java.io.Serializable;

/** One target database, for one pipeline. Whatever it opens has a connection of its own, and is used by one thread. */
public interface TargetEngine extends Serializable {
    SinkProgress progress(Scope scope);

    TargetSession openSession(Scope scope, String lineage);

    TargetAdmin openAdmin();

    TargetAudit openAudit();
}
