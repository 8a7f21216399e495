package io.penstock.sinks.postgres;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.sql.SqlTarget;
import io.penstock.sinks.sql.database.TargetDatabase;

/** A Postgres target. Besides the user's tables it holds the schema {@code penstock}, with the progress rows and staging tables. */
public final class PostgresTarget extends SqlTarget {

    private static final long serialVersionUID = 1L;

    public PostgresTarget(TargetSettings settings) {
        super(settings);
    }

    @Override
    protected Session connect(Endpoint endpoint, boolean writable) {
        return writable ? PostgresConnector.readWrite(endpoint) : PostgresConnector.readOnly(endpoint);
    }

    @Override
    protected TargetDatabase databaseOn(Session session, TargetSettings settings) {
        return new PostgresTargetDatabase(session, settings);
    }
}
