package io.penstock.sources.mysql.log;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.TableIdentity;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Notices a table that has been made again, altered or emptied by a statement that is not in the binlog. */
final class ReplacedTables {
    /** OPTIMIZE TABLE is logged only after its table is in use again. */
    private static final Duration LOGGING_WAIT = Duration.ofSeconds(2);
    /** A statement can be read from the binlog before the catalog shows what it did. */
    private static final long COMMIT_SECONDS = 5;

    private final Session session;
    private final LogAhead ahead;
    private final boolean seesStorage;
    private final Map<TableName, TablePlan> plans = new HashMap<>();
    private final Map<Long, Baseline.Table> known = new HashMap<>();
    private final String database;

    ReplacedTables(Session session, LogAhead ahead, Scope scope, Baseline baseline) throws SQLException {
        this.session = session;
        this.ahead = ahead;
        this.seesStorage = Grants.of(session).hasGlobal("PROCESS");
        this.database = MysqlCatalog.database(session);
        scope.tables().forEach(plan -> plans.put(plan.name().qualified(database), plan));
        known.putAll(baseline.tables());
        known.keySet().removeIf(table -> !scope.has(table));
    }

    Map<Long, Baseline.Table> known() {
        return known;
    }

    /** Notes a statement in the binlog that names the table. */
    void logged(TablePlan plan, long endSeconds) {
        known.computeIfPresent(
                plan.id(),
                (id, table) -> new Baseline.Table(
                        table.identity(), table.copiedInFile(), Math.max(table.loggedSeconds(), endSeconds)));
    }

    /** This is called before the first rows of a table that the server has opened anew, so that they are never added to an older one's. */
    void opened(TablePlan plan) {
        session.run(
                "inspect " + plan.name(),
                () -> requireLogged(TableIdentity.readWithoutStorage(
                        session, List.of(plan.name().qualified(database)))));
    }

    Map<TableName, TableIdentity> read() throws SQLException {
        return seesStorage
                ? TableIdentity.read(session, plans.keySet())
                : TableIdentity.readWithoutStorage(session, plans.keySet());
    }

    /** @param seconds the server's time before they were {@link #read} */
    void adopt(Map<TableName, TableIdentity> found, long seconds) {
        requireLogged(found);
        found.forEach((name, identity) -> known.merge(
                requireNonNull(plans.get(name)).id(),
                new Baseline.Table(identity, 0, 0),
                (was, is) -> new Baseline.Table(
                        identity,
                        was.copiedInFile(),
                        seconds > was.loggedSeconds() + COMMIT_SECONDS ? 0 : was.loggedSeconds())));
    }

    /** Outdates each table whose identity has changed without a statement in the binlog. */
    void requireLogged(Map<TableName, TableIdentity> found) {
        if (unexplained(found).isEmpty()) {
            return;
        }
        Deadline deadline = Deadline.after(LOGGING_WAIT);
        do {
            ahead.readUntil(() -> unexplained(found).isEmpty());
        } while (!unexplained(found).isEmpty() && deadline.pause());
        Outdating.all(
                ErrorCode.SCHEMA_CHANGED,
                unexplained(found),
                "it was replaced, altered or emptied by a statement that is not in the binlog");
    }

    private List<TablePlan> unexplained(Map<TableName, TableIdentity> found) {
        return found.entrySet().stream()
                .filter(table -> !isExplained(table.getKey(), table.getValue()))
                .map(table -> requireNonNull(plans.get(table.getKey())))
                .toList();
    }

    /** A statement explains no table that was made after its end. The two times are rounded apart. */
    private boolean isExplained(TableName name, TableIdentity identity) {
        Baseline.Table was = known.get(requireNonNull(plans.get(name)).id());
        if (was == null || was.identity().matches(identity)) {
            return true;
        }
        long logged = Math.max(was.loggedSeconds(), ahead.lastNamedSeconds(name));
        return logged > 0
                && (identity.createdSeconds() <= logged + 1
                        || identity.createdSeconds() == was.identity().createdSeconds());
    }
}
