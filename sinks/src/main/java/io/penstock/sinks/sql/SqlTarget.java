package io.penstock.sinks.sql;

import io.penstock.model.SinkProgress;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Scope;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;

/** A target that is a SQL database. An engine supplies only its {@link TargetDatabase}. */
public abstract class SqlTarget implements TargetEngine {
    private static final long serialVersionUID = 1L;

    protected abstract TargetDatabase open(boolean writable);

    @Override
    public final SinkProgress progress(Scope scope, Blueprint blueprint) {
        return new SqlSinkProgress(this, scope, blueprint);
    }

    @Override
    public final TargetSession openSession(Scope scope, String lineage) {
        TargetDatabase database = open(true);
        return database.session()
                .handTo("prepare to write", () -> new SqlTargetSession(this, database, scope, lineage));
    }

    @Override
    public final TargetAdmin openAdmin() {
        return new SqlTargetAdmin(this, open(false));
    }

    @Override
    public final TargetAudit openAudit() {
        return new SqlTargetAudit(this);
    }
}
