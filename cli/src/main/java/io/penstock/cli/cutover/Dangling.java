package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetAudit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A foreign key that some of the target's rows break, as they do where a filter has left their parents behind.
 *
 * @param declared whether the target has that foreign key, and not only the source
 * @param keys of the first few of those rows, if the table has a key
 */
public record Dangling(
        String table,
        String foreignKey,
        List<String> columns,
        String parent,
        boolean declared,
        long rows,
        List<String> keys) {
    private static final int MAX_KEYS = 5;

    /** Follows the foreign keys that the table has on either side. */
    static List<Dangling> in(SourceAndTarget ends, TablePlan table) {
        TargetAudit target = ends.target();
        PlainTable there = target.tableOf(table);
        List<Reference> declared = target.plain().references(there.name());
        List<Reference> all = new ArrayList<>(declared);
        for (Reference atSource : ends.source().references(table.name())) {
            Reference moved = new Reference(
                    atSource.name(),
                    there.name(),
                    atSource.columns(),
                    target.nameOf(atSource.parent(), table),
                    atSource.parentColumns());
            if (table.output().columnNames().containsAll(moved.columns())
                    && declared.stream()
                            .noneMatch(other -> other.columns().equals(moved.columns())
                                    && other.parent().equals(moved.parent()))) {
                all.add(moved);
            }
        }
        List<Column> read = there.key().isEmpty()
                ? there.columns()
                : there.key().stream().map(there.columns()::get).toList();
        List<Dangling> found = new ArrayList<>();
        for (Reference reference : all) {
            AtomicLong rows = new AtomicLong();
            List<String> keys = new ArrayList<>();
            target.plain().dangling(reference, read, key -> {
                if (rows.incrementAndGet() <= MAX_KEYS && !there.key().isEmpty()) {
                    keys.add(table.describe(RowKey.of(table.id(), key)));
                }
            });
            if (rows.get() > 0) {
                found.add(new Dangling(
                        table.name().toString(),
                        reference.name(),
                        reference.columns(),
                        reference.parent().toString(),
                        declared.contains(reference),
                        rows.get(),
                        keys));
            }
        }
        return found;
    }
}
