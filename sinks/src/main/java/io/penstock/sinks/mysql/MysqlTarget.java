package io.penstock.sinks.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.write.MysqlTriggers;
import io.penstock.sinks.sql.SqlTarget;
import io.penstock.sinks.sql.database.TargetDatabase;

/** A MySQL or MariaDB target. Beside the user's tables, its database holds ours, whose names start with {@code penstock_}. */
public final class MysqlTarget extends SqlTarget {

    private static final long serialVersionUID = 1L;

    public MysqlTarget(TargetSettings settings) {
        super(settings);
    }

    @Override
    protected Session connect(Endpoint endpoint, boolean writable) {
        Session session = writable ? MysqlConnector.readWrite(endpoint) : MysqlConnector.readOnly(endpoint);
        return !writable
                ? session
                : session.handTo("prepare the session", () -> {
                    session.execute(MysqlTriggers.ANNOUNCE);
                    return session;
                });
    }

    @Override
    protected TargetDatabase databaseOn(Session session, TargetSettings settings) {
        return new MysqlTargetDatabase(session, settings);
    }
}
