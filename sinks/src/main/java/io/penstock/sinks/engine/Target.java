package io.penstock.sinks.engine;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import java.io.Serializable;

/** Where one scope's rows are kept current: a database, or a stream of events. */
public interface Target extends Serializable {
    SinkProgress progress(Scope scope, Blueprint blueprint);

    TargetAdmin openAdmin();
}
