package io.penstock.sinks.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.Endpoint;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.sql.SqlTarget;
import io.penstock.sinks.sql.TargetDatabase;

/** A MySQL or MariaDB target. Beside the user's tables, its database holds ours, whose names start with {@code penstock_}. */
public final class MysqlTarget extends SqlTarget {
    static final String PREFIX = "penstock_";

    private static final long serialVersionUID = 1L;

    private final TargetSettings settings;

    public MysqlTarget(TargetSettings settings) {
        this.settings = settings;
    }

    @Override
    protected TargetDatabase open(boolean writable) {
        Endpoint endpoint = settings.endpoint();
        Session session = writable ? MysqlConnector.readWrite(endpoint) : MysqlConnector.readOnly(endpoint);
        return session.handTo("prepare the session", () -> {
            session.execute(MysqlTriggers.ANNOUNCE);
            return new MysqlTargetDatabase(session, settings);
        });
    }
}
