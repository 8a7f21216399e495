package io.penstock.sinks.postgres;

import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.Endpoint;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.sql.SqlTarget;
import io.penstock.sinks.sql.TargetDatabase;

/** A Postgres target. Besides the user's tables it holds the schema {@code penstock}, with the progress rows and staging tables. */
public final class PostgresTarget extends SqlTarget {
    static final String SCHEMA = "penstock";

    private static final long serialVersionUID = 1L;

    private final TargetSettings settings;

    public PostgresTarget(TargetSettings settings) {
        this.settings = settings;
    }

    @Override
    protected TargetDatabase open(boolean writable) {
        Endpoint endpoint = settings.endpoint();
        return new PostgresTargetDatabase(
                writable ? PostgresConnector.readWrite(endpoint) : PostgresConnector.readOnly(endpoint), settings);
    }
}
