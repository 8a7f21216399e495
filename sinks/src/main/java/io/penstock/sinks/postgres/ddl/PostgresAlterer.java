package io.penstock.sinks.postgres.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.Findings;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.write.PostgresColumnTypes;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.postgres.write.TypeComparison;
import io.penstock.sinks.sql.database.TableAlterer;
import io.penstock.sinks.sql.database.TypeUses;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Alters a Postgres target's tables. It needs an open transaction, whose lock waits have been shortened. */
public final class PostgresAlterer implements TableAlterer {

    private static final String PRIMARY_KEY =
            "SELECT conname FROM pg_constraint WHERE conrelid = ?::oid AND contype = 'p'";

    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String SHORT_WAIT = "SET LOCAL lock_timeout = '250ms'";
    // An autovacuum gives way only to a wait that outlasts deadlock_timeout. No reader queues behind this lock.
    private static final String DISPLACE_VACUUM =
            "SET LOCAL lock_timeout = '2s'; LOCK TABLE %s IN SHARE UPDATE EXCLUSIVE MODE; " + SHORT_WAIT;

    private final Session session;
    private final TargetSettings settings;

    public PostgresAlterer(Session session, TargetSettings settings) {
        this.session = session;
        this.settings = settings;
    }

    @Override
    public void shortenLockWaits() throws SQLException {
        session.execute(SHORT_WAIT);
    }

    @Override
    public void restoreLockWaits() throws SQLException {
        session.execute("SET LOCAL lock_timeout = " + PostgresConnector.LOCK_TIMEOUT);
    }

    @Override
    public boolean isLockTimeout(SQLException failure) {
        return PostgresErrors.is(failure, LOCK_NOT_AVAILABLE);
    }

    @Override
    public void requireOwner(TablePlan plan, String change) throws SQLException {
        if (!session.holds("SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ?::oid", oidOf(plan))) {
            throw TargetRefusals.cannotAlter(plan, change, "the role does not own the table");
        }
    }

    @Override
    public void extendTypes(TablePlan plan) throws SQLException {
        new TypeRefit(session, plan).addLabels();
    }

    @Override
    public List<String> checkTypes(TablePlan plan, TypeUses uses) throws SQLException {
        return new TypeRefit(session, plan).check(uses);
    }

    @Override
    public void refitTypes(TablePlan plan, TypeUses uses) throws SQLException {
        new TypeRefit(session, plan).run(uses, new PostgresTargetPlanner(session, settings, new Findings()));
    }

    @Override
    public void dropFormerTypes() throws SQLException {
        TypeRefit.dropFormerTypes(session);
    }

    @Override
    public Map<String, String> missingTypes(List<TablePlan> tables) throws SQLException {
        Map<String, String> missing = new HashMap<>();
        for (TablePlan plan : tables) {
            missing.putAll(new TypeRefit(session, plan).missing());
        }
        return missing;
    }

    @Override
    public void addColumn(TablePlan plan, Column source) throws SQLException {
        alter(plan, "ADD COLUMN %s %s".formatted(PostgresSql.quote(source.name()), typeOf(plan, source)));
    }

    @Override
    public void allowNull(TablePlan plan, Column target) throws SQLException {
        alter(plan, "ALTER COLUMN %s DROP NOT NULL".formatted(PostgresSql.quote(target.name())));
    }

    @Override
    public boolean holds(TablePlan plan, Column source, Column target) throws SQLException {
        TypeComparison types = new TypeComparison(session, plan);
        return !types.isSetAside(target)
                && !types.isOfOtherRows(source, target)
                && new PostgresColumnTypes(session, plan).accepts(source, target);
    }

    /** Without USING, a type that is only wider costs no rewrite. */
    @Override
    public boolean convert(TablePlan plan, Column source, Column target) throws SQLException {
        String name = PostgresSql.quote(target.name());
        String type = typeOf(plan, source);
        if (type.equals(target.type() + PostgresSql.collate(target))) {
            // The table's owner has converted the column, and a view on it would refuse even the same type.
            return true;
        }
        String clause = "ALTER COLUMN %s TYPE %s".formatted(name, type);
        return tryTo(plan, clause) || tryTo(plan, "%s USING %s::text::%s".formatted(clause, name, type));
    }

    @Override
    public void reset(TablePlan plan, Column source, Column target) throws SQLException {
        String column = "ALTER COLUMN " + PostgresSql.quote(target.name());
        if (!plan.output().keyColumns().contains(source)) {
            allowNull(plan, target);
        }
        alter(plan, column + " DROP IDENTITY IF EXISTS");
        alter(plan, "%1$s DROP DEFAULT, %1$s TYPE %2$s USING NULL".formatted(column, typeOf(plan, source)));
    }

    @Override
    public boolean hasKey(TablePlan plan) throws SQLException {
        return PostgresTable.hasKey(session, plan, oidOf(plan));
    }

    @Override
    public boolean replaceKey(TablePlan plan) throws SQLException {
        List<String> clauses = new ArrayList<>();
        session.texts(PRIMARY_KEY, oidOf(plan))
                .forEach(name -> clauses.add("DROP CONSTRAINT " + PostgresSql.quote(name)));
        if (!plan.output().key().isEmpty()) {
            clauses.add("ADD PRIMARY KEY (%s)"
                    .formatted(PostgresSql.names(plan.output().keyColumns())));
        }
        return clauses.isEmpty() || tryTo(plan, String.join(", ", clauses));
    }

    /** A statement renames only one column, so each goes by way of a name that none has. */
    @Override
    public void renameColumns(TableName onTarget, Map<String, String> names) throws SQLException {
        UnaryOperator<String> interim = name -> "penstock_" + Digest.hex(List.of(name));
        for (String old : names.keySet()) {
            alter(onTarget, "RENAME COLUMN %s TO %s".formatted(PostgresSql.quote(old), interim.apply(old)));
        }
        for (Map.Entry<String, String> name : names.entrySet()) {
            alter(
                    onTarget,
                    "RENAME COLUMN %s TO %s"
                            .formatted(interim.apply(name.getKey()), PostgresSql.quote(name.getValue())));
        }
    }

    @Override
    public void requireUsableName(TablePlan plan) {
        PostgresTargetPlanner.requireUsableNames(plan);
    }

    @Override
    public void renameTable(TableName from, TableName to) throws SQLException {
        if (!from.name().equals(to.name())) {
            session.execute(
                    "ALTER TABLE %s RENAME TO %s".formatted(PostgresSql.quote(from), PostgresSql.quote(to.name())));
        }
        if (!from.schema().equals(to.schema())) {
            String schema = PostgresSql.quote(to.schema());
            if (session.holds("SELECT to_regnamespace(?) IS NULL", schema)) {
                session.execute("CREATE SCHEMA " + schema);
            }
            session.execute("ALTER TABLE %s SET SCHEMA %s"
                    .formatted(PostgresSql.quote(new TableName(from.schema(), to.name())), schema));
        }
    }

    @Override
    public String renameSql(TableName from, TableName to) {
        String rename = from.name().equals(to.name())
                ? ""
                : "ALTER TABLE %s RENAME TO %s; ".formatted(PostgresSql.quote(from), PostgresSql.quote(to.name()));
        String move = from.schema().equals(to.schema())
                ? ""
                : "ALTER TABLE %s SET SCHEMA %s;"
                        .formatted(
                                PostgresSql.quote(new TableName(from.schema(), to.name())),
                                PostgresSql.quote(to.schema()));
        return (rename + move).strip();
    }

    private String typeOf(TablePlan plan, Column source) throws SQLException {
        return new PostgresTargetPlanner(session, settings, new Findings()).provideType(plan, source);
    }

    /** Returns false if the rows or the types do not allow it. A view in the way is an error. */
    private boolean tryTo(TablePlan plan, String clause) throws SQLException {
        Savepoint before = session.transaction().setSavepoint();
        try {
            alter(plan, clause);
            return true;
        } catch (SQLException e) {
            if (Stream.of("22", "23", "42804", "42846").noneMatch(state -> PostgresErrors.is(e, state))) {
                throw e;
            }
            session.connection().rollback(before);
            return false;
        }
    }

    private void alter(TablePlan plan, String clause) throws SQLException {
        alter(PostgresTable.nameOf(plan), clause);
    }

    private void alter(TableName onTarget, String clause) throws SQLException {
        String table = PostgresSql.quote(onTarget);
        session.execute(DISPLACE_VACUUM.formatted(table));
        session.execute("ALTER TABLE %s %s".formatted(table, clause));
    }

    private long oidOf(TablePlan plan) throws SQLException {
        return PostgresCatalog.findOid(session, PostgresTable.nameOf(plan))
                .orElseThrow(() -> TargetRefusals.dropped(plan));
    }
}
