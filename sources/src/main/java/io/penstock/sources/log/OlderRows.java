package io.penstock.sources.log;

import io.penstock.model.row.Row;
import io.penstock.model.scope.Scopes;
import io.penstock.model.table.TablePlan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A new shape goes ahead of its whole transaction, whose first rows may be older than it. This gives them that shape. */
final class OlderRows {
    private final Deque<LogBatch.Reshaping> ahead;
    private final Scopes announced;
    private final Map<TablePlan, UnaryOperator<Row>> conversions = new HashMap<>();
    private Scopes read;

    OlderRows(Scopes before, List<LogBatch.Reshaping> reshapings, Scopes announced) {
        this.read = before;
        this.ahead = new ArrayDeque<>(reshapings);
        this.announced = announced;
    }

    /** The caller gives the number of elements that have gone, before each element. */
    void reach(long elements) {
        while (!ahead.isEmpty() && ahead.element().after() <= elements) {
            read = ahead.remove().change().apply(read);
        }
    }

    /** A reader may give a row without the last of a table's new columns, even after it has told of them. */
    @Nullable
    Row inShape(int scope, long table, @Nullable Row row) {
        if (row == null) {
            return null;
        }
        TablePlan old = read.get(scope).table(table);
        TablePlan now = announced.get(scope).table(table);
        return conversions
                .computeIfAbsent(
                        old,
                        first -> now.history()
                                .conversion(
                                        old.output().columnNames(), now.output().columnNames()))
                .apply(row.paddedTo(old.output().columns().size()));
    }
}
