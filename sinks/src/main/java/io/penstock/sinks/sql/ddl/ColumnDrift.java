package io.penstock.sinks.sql.ddl;

import static java.util.Objects.requireNonNull;

import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How a target's table differs from its new plan. It goes by the table as it is, so whatever has been altered already, by us
 * or by its owner, is no difference.
 *
 * @param before what we last wrote there
 * @param present the target's columns, by the source's names
 */
record ColumnDrift(TableRecord before, TablePlan plan, Map<String, Column> present) {
    static ColumnDrift of(TargetDatabase database, TableRecord before, TablePlan plan) {
        Map<String, Column> present =
                database.foldsColumnNames() ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER) : new TreeMap<>();
        database.plain()
                .columns(database.nameOf(plan.name(), plan))
                .forEach(column -> present.put(column.name(), column));
        return new ColumnDrift(before, plan, present);
    }

    /** Returns the target's columns that we wrote, and no longer do. */
    List<Column> gone() {
        List<Column> written = plan.output().columnNames().stream()
                .flatMap(name -> Stream.ofNullable(present.get(name)))
                .toList();
        return before.deliveredNames().stream()
                .flatMap(name -> Stream.ofNullable(present.get(name)))
                .filter(column -> !written.contains(column))
                // A generated column must go before those that it reads.
                .sorted(Comparator.comparing(column -> column.generation() == null))
                .toList();
    }

    /** Returns the source's columns that the target lacks. */
    List<Column> missing() {
        return present.isEmpty()
                ? List.of()
                : plan.output().columns().stream()
                        .filter(column -> !present.containsKey(column.name()))
                        .toList();
    }

    /** Returns the columns that will be {@link #gone} once they have these new names. */
    List<Column> goneDespite(Map<String, String> renames) {
        List<Column> gone = gone();
        return before.deliveredNames().stream()
                .filter(present::containsKey)
                .filter(name -> renames.containsKey(name)
                        ? !plan.output().columnNames().contains(renames.get(name))
                        : gone.contains(present.get(name)))
                .map(present::get)
                .toList();
    }

    /** Returns whether the log has yet to say if the source renamed it. One that the source still has was left out by an edit. */
    boolean mayBeRenamed(Column gone) {
        // With masks, a column whose name is new is held back until the log has shown where it comes from.
        List<Column> candidates =
                plan.concealment().masks() == null ? missing() : plan.source().columns();
        return !plan.origins().isKnown()
                && !plan.source().columnNames().contains(gone.name())
                && candidates.stream()
                        .anyMatch(column -> before.field(column.name()).isEmpty());
    }

    Column target(Column source) {
        return requireNonNull(present.get(source.name()));
    }
}
