package io.penstock.sinks.mysql.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlColumnTypes;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.sql.database.TableAlterer;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Alters a MySQL target's tables. Every statement commits. */
public final class MysqlAlterer implements TableAlterer {

    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private final Session session;

    private final ColumnMapper mapper;

    public MysqlAlterer(Session session, ColumnMapper mapper) {
        this.session = session;

        this.mapper = mapper;
    }

    /** MySQL has no shorter wait than a second. */
    @Override
    public void shortenLockWaits() throws SQLException {
        session.execute("SET @lock_wait_timeout = @@lock_wait_timeout, lock_wait_timeout = 1");
    }

    @Override
    public void restoreLockWaits() throws SQLException {
        session.execute("SET lock_wait_timeout = @lock_wait_timeout");
    }

    @Override
    public boolean isLockTimeout(SQLException failure) {
        return MysqlErrors.is(failure, LOCK_WAIT_TIMEOUT);
    }

    @Override
    public void requireOwner(TablePlan plan, String change) throws SQLException {
        if (!Grants.of(session).has("ALTER", MysqlTable.nameOf(plan))) {
            throw TargetRefusals.cannotAlter(plan, change, "the account lacks ALTER");
        }
    }

    @Override
    public void addColumn(TablePlan plan, Column source) throws SQLException {
        MysqlTargetPlanner.requireUsableNames(plan);
        int place = plan.output().columns().indexOf(source);
        alter(
                plan,
                "ADD COLUMN %s %s NULL%s %s"
                        .formatted(
                                MysqlSql.quote(source.name()),
                                makeRoomFor(plan, source),
                                source.invisible() ? " INVISIBLE" : "",
                                place == 0
                                        ? "FIRST"
                                        : "AFTER "
                                                + MysqlSql.quote(plan.output()
                                                        .columns()
                                                        .get(place - 1)
                                                        .name())));
    }

    @Override
    public void allowNull(TablePlan plan, Column target) throws SQLException {
        MysqlColumnSql column = sqlOf(plan, target);
        alter(
                plan,
                column.withNullable(true)
                        .withValues(column.values().replaceFirst("(^| )AUTO_INCREMENT$", ""))
                        .modify());
    }

    @Override
    public boolean holds(TablePlan plan, Column source, Column target) throws SQLException {
        return new MysqlColumnTypes(mapper, plan).accepts(source, target);
    }

    @Override
    public boolean convert(TablePlan plan, Column source, Column target) throws SQLException {
        String type = makeRoomFor(plan, source);
        MysqlColumnSql column = sqlOf(plan, target).withType(type);
        MysqlColumnSql bare = column.withValues("").withCheck("");
        return tryTo(plan, column.modify()) || (!bare.equals(column) && tryTo(plan, bare.modify()));
    }

    @Override
    public void reset(TablePlan plan, Column source, Column target) throws SQLException {
        boolean isKey = plan.output().keyColumns().contains(source);
        MysqlColumnSql bare = sqlOf(plan, target).withValues("").withCheck("").withNullable(!isKey);
        if (!bare.generation().isEmpty()) {
            // The column's values cannot be set.
            session.execute("DELETE FROM " + nameOf(plan));
        } else if (!isKey) {
            alter(plan, bare.modify());
            session.execute("UPDATE %s SET %s = NULL".formatted(nameOf(plan), MysqlSql.quote(target.name())));
        }
        alter(plan, bare.withType(makeRoomFor(plan, source)).modify());
    }

    @Override
    public boolean hasKey(TablePlan plan) throws SQLException {
        return MysqlTable.hasKey(plan, MysqlCatalog.uniqueIndexes(session, MysqlTable.nameOf(plan)));
    }

    @Override
    public boolean replaceKey(TablePlan plan) throws SQLException {
        List<String> clauses = new ArrayList<>();
        if (MysqlCatalog.uniqueIndexes(session, MysqlTable.nameOf(plan)).stream()
                .anyMatch(index -> index.name().equals("PRIMARY"))) {
            clauses.add("DROP PRIMARY KEY");
        }
        if (!plan.output().key().isEmpty()) {
            List<ColumnMapper.Mapped> mapped = mapper.map(plan);
            clauses.add("ADD PRIMARY KEY (%s)"
                    .formatted(mapper.keyParts(
                            plan.output().keyColumns().stream()
                                    .map(Column::name)
                                    .toList(),
                            plan.output().key().stream()
                                    .map(place -> mapped.get(place).type())
                                    .toList())));
        }
        return clauses.isEmpty() || tryTo(plan, String.join(", ", clauses));
    }

    @Override
    public void renameColumns(TableName onTarget, Map<String, String> names) throws SQLException {
        session.execute("ALTER TABLE " + MysqlSql.quote(onTarget) + " "
                + names.entrySet().stream()
                        .map(name -> "RENAME COLUMN %s TO %s"
                                .formatted(MysqlSql.quote(name.getKey()), MysqlSql.quote(name.getValue())))
                        .collect(joining(", ")));
    }

    @Override
    public void requireUsableName(TablePlan plan) {
        MysqlTargetPlanner.requireUsableNames(plan);
    }

    @Override
    public void renameTable(TableName from, TableName to) throws SQLException {
        if (!to.isInDefaultSchema()) {
            session.execute("CREATE DATABASE IF NOT EXISTS " + MysqlSql.quote(to.schema()));
        }
        session.execute("RENAME TABLE %s TO %s".formatted(MysqlSql.quote(from), MysqlSql.quote(to)));
    }

    @Override
    public String renameSql(TableName from, TableName to) {
        String database = session.endpoint().database();
        return "RENAME TABLE %s TO %s;"
                .formatted(MysqlSql.quote(from.qualified(database)), MysqlSql.quote(to.qualified(database)));
    }

    private MysqlColumnSql sqlOf(TablePlan plan, Column target) throws SQLException {
        return MysqlColumnSql.require(session, MysqlTable.nameOf(plan), target.name());
    }

    /** Returns the type that the column is to get. Other columns are first given theirs, if the row would have no room for it. */
    private String makeRoomFor(TablePlan plan, Column source) throws SQLException {
        List<Column> present = MysqlCatalog.attributes(session, MysqlTable.nameOf(plan)).stream()
                .map(MysqlCatalog.Attribute::column)
                .toList();
        Map<String, ColumnMapper.Mapped> types = mapper.fitIn(plan, source, present);
        List<String> clauses = new ArrayList<>();
        for (Column other : present) {
            ColumnMapper.Mapped type = types.get(other.name());
            if (type != null && !other.name().equals(source.name())) {
                clauses.add(sqlOf(plan, other).withType(type.definition()).modify());
            }
        }
        if (!clauses.isEmpty()) {
            alter(plan, String.join(", ", clauses));
        }
        return requireNonNull(types.get(source.name())).definition();
    }

    /** Returns false if the rows, or the column's default, do not allow it. */
    private boolean tryTo(TablePlan plan, String clause) throws SQLException {
        try {
            alter(plan, clause);
            return true;
        } catch (SQLException e) {
            if (MysqlErrors.isAboutValue(e) || MysqlErrors.isUnfitDefinition(e)) {
                return false;
            }
            throw e;
        }
    }

    private void alter(TablePlan plan, String clause) throws SQLException {
        session.execute("ALTER TABLE %s %s".formatted(nameOf(plan), clause));
    }

    private static String nameOf(TablePlan plan) {
        return MysqlSql.quote(MysqlTable.nameOf(plan));
    }
}
