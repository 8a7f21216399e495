package io.penstock.cli.verify;

import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The rows that have been written since a verification, and have not been seen to be right since. A look at them waits for nothing: a row that differs only
 * because a change is in flight is written again, and then gets another look.
 */
public final class ChangedRows {
    /** The limit is for all tables together. Past it, a table is compared as a whole. */
    private static final int MAX_DOUBTFUL_KEYS = 500_000;

    private final SourceAndTarget ends;
    private final Scope scope;
    private final Map<TablePlan, TablePair> pairs = new HashMap<>();
    private final Map<TablePlan, Set<RowKey>> doubtful = new HashMap<>();
    private final Set<TablePlan> whole = new HashSet<>();

    public ChangedRows(SourceAndTarget ends, Scope scope) {
        this.ends = ends;
        this.scope = scope;
    }

    /** The keys are spelled as at the source. Returns them as the target spells them. */
    public Set<RowKey> look(TablePlan table, Set<RowKey> written) {
        TablePair pair = pairs.computeIfAbsent(table, first -> new TablePair(scope, table, ends));
        List<RowKey> keys = written.stream().map(pair::spelled).toList();
        for (int start = 0; start < keys.size() && !whole.contains(table); start += pair.batchKeys()) {
            Set<RowKey> batch = new HashSet<>(keys.subList(start, Math.min(keys.size(), start + pair.batchKeys())));
            Set<RowKey> left = doubtful.computeIfAbsent(table, first -> new HashSet<>());
            left.removeAll(batch);
            left.addAll(pair.differing(batch));
            if (doubtful.values().stream().mapToInt(Set::size).sum() > MAX_DOUBTFUL_KEYS) {
                doubtWhole(table);
            }
        }
        return new HashSet<>(pair.onTarget(keys));
    }

    public void doubtWhole(TablePlan table) {
        whole.add(table);
        doubtful.remove(table);
    }

    /** Has the verifier decide on all that is in doubt, and forgets it. */
    public Verifier.Report settle(Verifier verifier, Consumer<TableReport> listener) {
        doubtful.values().removeIf(Set::isEmpty);
        Verifier.Report report = verifier.run(
                scope,
                scope.tables().stream()
                        .filter(table -> whole.contains(table) || doubtful.containsKey(table))
                        .toList(),
                doubtful,
                listener);
        whole.clear();
        doubtful.clear();
        return report;
    }
}
