package io.penstock.connector.stream;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;

/** With no sink to remember an earlier start, what is found at the source is ours only if this job once saw it missing. */
final class SourceClaim extends NoSinks {
    private static final long serialVersionUID = 1L;

    private final SourceEngine engine;
    private final Scope scope;

    // The JobManager keeps this object when it starts the job again before its first checkpoint.
    private transient volatile boolean wasFree;

    SourceClaim(SourceEngine engine, Scope scope) {
        this.engine = engine;
        this.scope = scope;
    }

    @Override
    public boolean claim(String lineage) {
        if (wasFree) {
            return true;
        }
        try (SourceAdmin admin = engine.openAdmin()) {
            Findings findings = new Findings();
            admin.checkFirstStart(scope, false, findings);
            findings.throwFirstProblem();
        }
        wasFree = true;
        return false;
    }
}
