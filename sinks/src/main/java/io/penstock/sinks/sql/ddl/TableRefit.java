package io.penstock.sinks.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.Origins;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.sql.database.TableAlterer;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.structure.Clearance;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives a target's table the columns, types and key of its new plan. Its values need not be right afterwards: its rows follow. */
final class TableRefit {
    private final TargetDatabase database;
    private final TableAlterer alterer;
    private final TableRecord before;
    private final TablePlan plan;

    private boolean altered;
    private @Nullable ColumnDrift lastDrift;

    TableRefit(TargetDatabase database, TableRecord before, TablePlan plan) {
        this.database = database;
        this.alterer = database.alterer();
        this.before = before;
        this.plan = plan;
    }

    /** Returns whether the source's table has the very columns and key that it had, under the same names. */
    boolean isAsBefore() {
        Origins origins = before.allOrigins(plan.name());
        return before.isLike(plan)
                && before.fields().equals(TableRecord.of(plan).fields())
                && (!origins.table().equals(plan.origins().table())
                        || origins.columns().equals(plan.origins().columns()));
    }

    boolean hasLostNotNull() {
        return plan.output().columns().stream().anyMatch(this::hasLostNotNull);
    }

    /** Adds those of the columns that the table lacks, and returns them. */
    List<Column> addMissing(List<Column> columns) throws SQLException {
        List<Column> missing =
                drift().missing().stream().filter(columns::contains).toList();
        for (Column column : missing) {
            add(column);
        }
        return missing;
    }

    /** Retypes the columns of a table whose rows stay, and lets go of those that are gone. Returns false if some values do not convert. */
    boolean alterKeepingValues() throws SQLException {
        for (Column column : drift().gone()) {
            letGo(column);
        }
        ColumnDrift drift = drift();
        for (Column column : plan.output().columns()) {
            if (drift.missing().contains(column) || !convert(column, drift.target(column), isRetyped(column))) {
                return false;
            }
        }
        return true;
    }

    /** Comes before {@link #refit}, and changes nothing unless all of that has consent. Returns the new names, by the old. */
    Map<String, String> renameColumns() throws SQLException {
        ColumnDrift drift = drift();
        Map<String, String> renames = ColumnRenames.of(drift);
        renameColumns(renames, drift.goneDespite(renames));
        return renames;
    }

    /** Changes nothing unless there is consent to let go of the columns that will then be gone. */
    void renameColumns(Map<String, String> renames, List<Column> gone) throws SQLException {
        if (!gone.isEmpty() && database.onDrop() == OnDrop.STOP) {
            throw OnDrop.needsConsent(
                    "the column %s of %s".formatted(gone.get(0).name(), plan.name()));
        } else if (!renames.isEmpty()) {
            alterer.requireOwner(
                    plan,
                    "rename "
                            + renames.entrySet().stream()
                                    .map(names -> "the column %s to %s".formatted(names.getKey(), names.getValue()))
                                    .collect(joining(" and ")));
            noteChange();
            new Clearance(database)
                    .renameColumns(plan, renames, () -> alterer.renameColumns(database.nameOf(plan), renames));
        }
    }

    /** Returns whether it has changed anything. It empties a table whose rows have no place under the new key. */
    boolean refit() throws SQLException {
        List<Column> gone = drift().gone();
        for (Column column : drift().missing()) {
            add(column);
        }
        ColumnDrift drift = drift();
        for (Column column : plan.output().columns()) {
            retype(drift, column);
        }
        if (!plan.copyOnly() ? !alterer.hasKey(plan) : plan.output().key().isEmpty() && !before.isLike(plan)) {
            replaceKey();
        }
        for (Column column : gone) {
            letGo(column);
        }
        allowNulls();
        return altered;
    }

    private void add(Column column) throws SQLException {
        beforeChange("add the source's new column %s (%s)".formatted(column.name(), column.type()));
        alterer.addColumn(plan, column);
    }

    private void retype(ColumnDrift drift, Column source) throws SQLException {
        Column target = drift.target(source);
        if (!convert(source, target, isRetyped(source) || hasOutgrown(source, target))) {
            if (plan.output().keyColumns().contains(source)) {
                empty();
            }
            new Clearance(database).retype(plan, source, () -> {
                alterer.reset(plan, source, target);
                return true;
            });
        }
    }

    /**
     * Returns false if the column's values do not convert. A type that the owner chose stays for as long as the source's does, and beyond that if it fits and we may
     * not alter it.
     */
    private boolean convert(Column source, Column target, boolean changed) throws SQLException {
        boolean fits = alterer.holds(plan, source, target);
        Findings refusal = new Findings();
        if (changed || !fits) {
            refusal.attempt(() -> database.session()
                    .run(
                            "inspect " + plan.name(),
                            () -> alterer.requireOwner(
                                    plan,
                                    "give the column %s the source's type (%s)"
                                            .formatted(source.name(), source.type()))));
        }
        if (fits && (!changed || !refusal.problems().isEmpty())) {
            return true;
        }
        refusal.throwFirstProblem();
        noteChange();
        return new Clearance(database).retype(plan, source, () -> alterer.convert(plan, source, target));
    }

    private boolean isRetyped(Column source) {
        return fieldOf(source)
                .filter(field -> !field.type().equals(source.typeDigest()))
                .isPresent();
    }

    /** A domain can be replaced under its name. Another engine's column has only its base type, which is ours to widen in a created table. */
    private boolean hasOutgrown(Column source, Column target) throws SQLException {
        return !plan.shape()
                        .typeDefinitions()
                        .getOrDefault(source.name(), List.of())
                        .isEmpty()
                && source.isWidenable()
                && !target.portable().holds(source.portable())
                && new Ledger(database).isCreated(plan.name());
    }

    private void replaceKey() throws SQLException {
        beforeChange("give it the source's key");
        new Clearance(database).releaseKey(plan);
        if (!alterer.replaceKey(plan)) {
            empty();
            if (!alterer.replaceKey(plan)) {
                throw TargetRefusals.wrongShape(plan, "it cannot be given the source's key");
            }
        }
    }

    private void letGo(Column gone) throws SQLException {
        if (database.onDrop() == OnDrop.DROP) {
            new Clearance(database)
                    .dropColumn(
                            plan,
                            gone.name(),
                            () -> alter("drop the column " + gone.name(), "DROP COLUMN " + quote(gone.name())));
        } else if (!gone.nullable()) {
            allowNull(gone);
        }
    }

    void allowNulls() throws SQLException {
        ColumnDrift drift = drift();
        for (Column column : plan.output().columns()) {
            if (hasLostNotNull(column)
                    && !drift.missing().contains(column)
                    && !drift.target(column).nullable()) {
                allowNull(drift.target(column));
            }
        }
    }

    private void allowNull(Column target) throws SQLException {
        beforeChange("allow NULL in the column " + target.name());
        alterer.allowNull(plan, target);
    }

    private boolean hasLostNotNull(Column source) {
        return source.nullable()
                && !plan.output().keyColumns().contains(source)
                && fieldOf(source).filter(field -> !field.nullable()).isPresent();
    }

    private Optional<TableRecord.Field> fieldOf(Column source) {
        return before.field(source.name());
    }

    private void empty() throws SQLException {
        database.session().execute("DELETE FROM " + database.sqlName(plan));
    }

    private void alter(String change, String clause) throws SQLException {
        beforeChange(change);
        database.session().execute("ALTER TABLE %s %s".formatted(database.sqlName(plan), clause));
    }

    private void beforeChange(String change) throws SQLException {
        alterer.requireOwner(plan, change);
        noteChange();
    }

    private void noteChange() {
        altered = true;
        lastDrift = null;
    }

    private String quote(String column) {
        return database.plain().quote(column);
    }

    private ColumnDrift drift() {
        if (lastDrift == null) {
            lastDrift = ColumnDrift.of(database, before, plan);
        }
        return lastDrift;
    }
}
