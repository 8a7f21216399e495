package io.penstock.sources.mysql.log;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.catalog.Outdating;
import io.penstock.sources.mysql.shared.catalog.StoredFunctions;
import io.penstock.sources.mysql.shared.plan.MysqlPlanner;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.DataChange;
import io.penstock.sources.mysql.shared.statement.StatementGuard;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets a change in statement format pass only if it can be seen to leave the captured tables alone. */
final class DataChangeGuard {
    private static final int MAX_REMEMBERED = 10_000;
    /** The errors for a keyword, and for a wrong number of arguments to one of the server's own functions or a loadable one. */
    private static final Set<Integer> NOT_STORED = Set.of(1064, 1123, 1582);

    private final Session session;
    private final CapturedTables captured;
    private final LogAhead ahead;
    private final Set<TableName> harmlessToRead = new HashSet<>();
    private final Set<TableName> harmlessToWrite = new HashSet<>();
    private final Set<String> harmlessToCall = new HashSet<>();

    DataChangeGuard(Session session, CapturedTables captured, LogAhead ahead) {
        this.session = session;
        this.captured = captured;
        this.ahead = ahead;
    }

    /** Forgets what the catalog has said, since DDL can change any of it. */
    void forget() {
        harmlessToRead.clear();
        harmlessToWrite.clear();
        harmlessToCall.clear();
    }

    /** @param accessed the databases of all the tables that it used, if the server says */
    void check(DataChange change, @Nullable List<String> accessed) throws SQLException {
        List<TableName> written = change.written();
        for (TableName name : written) {
            TablePlan table = captured.plan(name);
            if (table != null || !captured.cascadesFrom(name).isEmpty()) {
                throw StatementGuard.unlogged("a change to " + (table != null ? table.name() : name));
            }
        }
        if (captured.plans().isEmpty() || (accessed != null && accessed.stream().noneMatch(captured::concerns))) {
            return;
        }
        if (harmlessToRead.size() + harmlessToCall.size() >= MAX_REMEMBERED) {
            forget();
        }
        for (Tokens call : change.calls()) {
            if (!MysqlPlanner.isSystemTable(call.tableName(""))
                    && !harmlessToCall.contains(call.sql())
                    && (change.isCall() || isStored(call))) {
                throw StatementGuard.unlogged("a call of the stored function "
                        + call.all().stream().map(Token::text).collect(joining()));
            }
            harmlessToCall.add(call.sql());
        }
        for (TableName name : change.used()) {
            boolean writes = written.contains(name);
            if (!(writes ? harmlessToWrite : harmlessToRead).contains(name)
                    && !MysqlPlanner.isSystemTable(name)
                    && captured.plan(name) == null) {
                requireNoSideEffect(name, writes);
            }
        }
    }

    /** The catalog hides most stored functions from us, but the server's parser knows which names are its own. */
    private boolean isStored(Tokens name) throws SQLException {
        if (name.size() > 1) {
            return true;
        }
        try {
            session.execute("PREPARE penstock_probe FROM " + MysqlSql.string("SELECT %s()".formatted(name.sql())));
        } catch (SQLException e) {
            if (MysqlErrors.isPassing(e)) {
                throw e;
            }
            return !NOT_STORED.contains(e.getErrorCode());
        }
        return StoredFunctions.visibleNames(session).contains(name.at(0).text().toLowerCase(Locale.ROOT));
    }

    private void requireNoSideEffect(TableName name, boolean writes) throws SQLException {
        MysqlCatalog.Table table = MysqlCatalog.find(session, name).orElse(null);
        boolean isView = table != null && table.type().equals("VIEW");
        if (writes && (isView || !MysqlCatalog.triggers(session, name).isEmpty())) {
            throw StatementGuard.unlogged("a change to %s, which is a view or has triggers,".formatted(name));
        }
        Grants grants = Grants.of(session);
        if (table == null) {
            doubt(name, "is temporary, gone, or hidden from the account");
        } else if (isView) {
            doubt(name, "is a view, and so can call stored functions");
        } else if (writes && !grants.has("TRIGGER", name)) {
            if (captured.anyIn(name.schema()).isPresent()) {
                throw PenstockException.fixable(
                        ErrorCode.MISSING_GRANT,
                        "Cannot go on: a change to %s was logged as a statement, and the account may not see whether it has triggers that change a captured table."
                                .formatted(name),
                        grants.sqlFor("TRIGGER", name));
            }
            doubt(name, "can have triggers that the account sees only with the TRIGGER privilege");
        }
        ahead.readToEnd();
        if (ahead.hidesThePastOf(name)) {
            doubt(name, "can have been a view, or have had triggers, at that time");
        }
        harmlessToRead.add(name);
        if (writes) {
            harmlessToWrite.add(name);
        }
    }

    private void doubt(TableName name, String why) {
        Outdating.all(
                ErrorCode.STATEMENT_LOGGED,
                captured.plans(),
                "a change that was logged as a statement used %s, which %s".formatted(name, why));
    }
}
