package io.penstock.sources.mysql.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.UnloggedCascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.mysql.shared.catalog.Replica;
import io.penstock.sources.mysql.shared.position.LogHead;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Checks that the server's binlog holds every change, and that the account may read it. */
public final class ServerChecks {
    private final Session session;
    private final Grants grants;
    private final Findings findings;
    private final Endpoint source;

    public ServerChecks(Session session, Grants grants, Findings findings) {
        this.session = session;
        this.grants = grants;
        this.findings = findings;
        this.source = session.endpoint();
    }

    public void check(List<TablePlan> tables) throws SQLException {
        boolean mariaDb = MysqlConnector.isMariaDb(session);
        boolean hasBinlog = session.holds("SELECT @@log_bin");
        if (!hasBinlog) {
            findings.problem(LogHead.noBinlog(source));
        }
        String format = session.text("SELECT @@global.binlog_format");
        if (!format.equals("ROW")) {
            findings.fixable(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the binlog of %s: binlog_format is %s, not ROW. Change it, in the configuration file too, and have the application connect again."
                            .formatted(source, format),
                    mariaDb ? "SET GLOBAL binlog_format = 'ROW';" : "SET PERSIST binlog_format = 'ROW';");
        }
        boolean mayAsk = grants.hasGlobal(mariaDb ? "BINLOG MONITOR" : "REPLICATION CLIENT");
        if (!mayAsk || !grants.hasGlobal("REPLICATION SLAVE")) {
            findings.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot read the binlog of %s: the account %s lacks the replication privileges."
                            .formatted(source, source.user()),
                    grants.sqlFor("REPLICATION SLAVE, REPLICATION CLIENT"));
        } else if (hasBinlog) {
            checkDatabaseFilters(tables);
            checkReplica(mariaDb);
        }
    }

    private void checkDatabaseFilters(List<TablePlan> tables) throws SQLException {
        LogHead.Status status = new LogHead(session).status();
        List<String> only = List.of(status.onlyDatabases().split(",", -1));
        List<String> ignored = List.of(status.ignoredDatabases().split(",", -1));
        String ownDatabase = MysqlCatalog.database(session);
        if (status.onlyDatabases().isEmpty() && status.ignoredDatabases().isEmpty()) {
            return;
        }
        Stream.concat(
                        tables.stream().map(table -> table.name().qualified(ownDatabase)),
                        CascadeFinder.findUnlogged(session, tables).stream().map(UnloggedCascade::origin))
                .map(TableName::schema)
                .distinct()
                .filter(database ->
                        status.onlyDatabases().isEmpty() ? ignored.contains(database) : !only.contains(database))
                .forEach(database -> findings.problem(
                        ErrorCode.SERVER_SETTING,
                        "Cannot read the binlog of %s: binlog-do-db or binlog-ignore-db leaves %s out of it. Change that, and restart the server."
                                .formatted(source, database)));
        if (!grants.hasGlobal("PROCESS")) {
            findings.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot follow %s: its binlog-do-db or binlog-ignore-db hides a TRUNCATE from a session in another database, which only InnoDB's id for the table then shows."
                            .formatted(source),
                    grants.sqlFor("PROCESS"));
        }
    }

    private void checkReplica(boolean mariaDb) throws SQLException {
        Replica replica = Replica.of(session);
        if (session.holds("SELECT @@log_slave_updates")) {
            if (replica.isOne()) {
                findings.note(replica.obstacle()
                        .map(obstacle -> "Warning: about the source, " + obstacle)
                        .orElse("Source: a replica, which logs what it applies"));
            }
            return;
        }
        // A node of a Galera cluster applies the others' writes as a replica does.
        boolean isReplica = replica.isOne()
                || session.queryAsIs("SHOW GLOBAL VARIABLES LIKE 'wsrep_on'", row -> row.getString(2))
                        .contains("ON")
                || (mariaDb && !session.text("SELECT @@gtid_slave_pos").isEmpty());
        if (isReplica) {
            findings.problem(
                    ErrorCode.SERVER_SETTING,
                    "Cannot read the binlog of %s: it is a replica that does not log what it applies. Turn log_slave_updates on, or use the primary."
                            .formatted(source));
        }
    }
}
