package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresConnector;
import io.penstock.model.Endpoint;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.Scope;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;

/** A Postgres target. Besides the user's tables it holds the schema {@code penstock}, with the progress rows and staging tables. */
public final class PostgresTarget implements TargetEngine {
    static final String SCHEMA = "penstock";

    private static final long serialVersionUID = 1L;

    private final Endpoint endpoint;
    private final String pipeline;

    public PostgresTarget(Endpoint endpoint, String pipeline) {
        this.endpoint = endpoint;
        this.pipeline = pipeline;
    }

    @Override
    public SinkProgress progress(Scope scope) {
        return new PostgresSinkProgress(endpoint, pipeline, scope);
    }

    @Override
    public TargetSession openSession(Scope scope, String lineage) {
        Session session = PostgresConnector.readWrite(endpoint);
        try {
            return session.call("prepare to write", () -> new PostgresTargetSession(session, pipeline, scope, lineage));
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public TargetAdmin openAdmin() {
        return new PostgresTargetAdmin(PostgresConnector.readOnly(endpoint), pipeline);
    }
}
