package io.penstock.sources.vitess.log;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import io.penstock.sources.mysql.shared.statement.Outlook;
import io.penstock.sources.vitess.vstream.StreamEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Finds a shard's columns among the fields of a FIELD event. A tablet reads an old row by as many of today's columns as it has values, or names them
 * {@code @1} where the types do not fit. So a field may have a later name or width of its column, or be another column altogether.
 */
final class FieldMatch {
    /** Where the rows of one shard have a column. */
    sealed interface Origin {}

    /** @param virtual whether an old row image cannot be trusted with it */
    record Field(int index, boolean virtual) implements Origin {}

    /** The rule leaves the column out for now, so the rows must be read back. */
    record Unnamed() implements Origin {}

    /** The shard has yet to add the column, and will then give its rows this cell. */
    @SuppressWarnings("ArrayRecordComponent")
    record Owed(byte[] cell) implements Origin {}

    private FieldMatch() {}

    /**
     * Returns the origins of the needed columns whose logged values serve, by the plan's names.
     *
     * @param owed leads from the shard's columns to the plan's
     * @param named whether the rule names columns, so that the fields do not show their places
     */
    static Map<String, Origin> of(
            StreamEvent event, TablePlan plan, Outlook outlook, List<ColumnStep> owed, boolean named) {
        SourceTable table = outlook.table();
        List<Column> columns = table.schema().columns();
        Map<String, Origin> origins = new HashMap<>();
        for (int place = 0; place < columns.size(); place++) {
            Column column = columns.get(place);
            boolean needed = ColumnStep.nameAfter(owed, column.name())
                    .map(plan.source().columnNames()::indexOf)
                    .filter(plan::needs)
                    .isPresent();
            if (needed && table.isLoggedAsRead(place, false)) {
                int index = indexOf(event, outlook.formsOf(column));
                if (named ? movesAhead(outlook, place) : index != place || event.fields.size() != columns.size()) {
                    throw ScopeDefinition.schemaChanged(
                            plan.name(),
                            "its columns have moved, and the shard %s cannot stream its older rows exactly"
                                    .formatted(event.shard));
                }
                if (index >= 0 && !event.hasLabels) {
                    StreamTable.requireNoLabels(plan, column);
                }
                origins.put(
                        column.name(),
                        index < 0
                                ? new Unnamed()
                                : new Field(index, table.attributes().get(place).virtual()));
            }
        }
        for (ColumnStep step : owed) {
            origins = after(step, origins);
        }
        return origins;
    }

    /** Returns the origins for a change that the plan has taken, and the shard has not. */
    static Map<String, Origin> after(ColumnStep step, Map<String, Origin> origins) {
        Map<String, Origin> carried = ColumnStep.carry(List.of(step), origins);
        step.added().forEach(name -> carried.put(name, new Owed(step.initialCell(name))));
        return carried;
    }

    private static int indexOf(StreamEvent event, List<Column> forms) {
        return IntStream.range(0, event.fields.size())
                .filter(index -> {
                    StreamEvent.Field field = event.fields.get(index);
                    return forms.stream().anyMatch(form -> form.name().equalsIgnoreCase(field.name()))
                            && forms.stream().anyMatch(form -> isSameType(field.type(), form));
                })
                .findFirst()
                .orElse(-1);
    }

    private static boolean isSameType(String streamed, Column column) {
        return streamed.isEmpty()
                || MysqlType.parse(streamed, column.collation()).equals(MysqlType.of(column));
    }

    /** A tablet fails the call rather than read a row by fewer columns than it has. */
    private static boolean movesAhead(Outlook outlook, int place) {
        List<String> here = outlook.table().schema().columnNames();
        List<ColumnStep> steps = outlook.steps();
        return IntStream.range(0, steps.size()).anyMatch(step -> {
            List<String> then = steps.get(step).after().columnNames();
            return then.size() >= here.size()
                    && ColumnStep.nameAfter(steps.subList(0, step + 1), here.get(place))
                            .filter(name -> then.indexOf(name) != place)
                            .isPresent();
        });
    }
}
