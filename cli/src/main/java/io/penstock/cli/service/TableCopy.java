package io.penstock.cli.service;

import io.penstock.job.run.JobMetrics;
import io.penstock.model.position.Phase;
import io.penstock.model.stream.TableCounts;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far one table's copy is, over all scopes.
 *
 * @param rows those that have been read since the job last started or restarted
 * @param estimate of all its matching rows; null if the source has none
 * @param reason why it is copied beside the log, which follows the word "because"; null if it is not
 */
record TableCopy(
        String table,
        Stage stage,
        long rows,
        @Nullable Long estimate,
        @Nullable String reason) {
    enum Stage {
        COPYING,
        WAITING,
        COPIED
    }

    /** Returns the tables that are being copied first, and those that are done last. */
    static List<TableCopy> allIn(Situation now) {
        JobMetrics metrics = now.run().metrics();
        Map<Long, Long> copied = metrics.byTable(TableCounts.COPIED).orElse(Map.of());
        Map<Long, Long> linked = metrics.byTable(TableCounts.LINKED).orElse(Map.of());
        Optional<Set<Long>> left = metrics.byTable(TableCounts.LEFT).map(Map::keySet);
        Map<String, TableCopy> byName = new TreeMap<>();
        for (Situation.ScopeSituation scope : now.scopes()) {
            Progress progress = scope.view().progress();
            boolean firstCopy = progress == null || progress.phase() == Phase.COPYING;
            Map<String, String> reasons = new HashMap<>(scope.report().copying());
            for (TablePlan table : scope.part().scope().tables()) {
                String name = table.name().toString();
                String reason = reasons.remove(name);

                boolean due = reason != null
                        || (firstCopy
                                && (table.membership() != null
                                        || left.map(ids -> ids.contains(table.id()))
                                                .orElse(true)));
                // The count of related rows goes on with those that arrive after the copy.
                long read = table.membership() == null
                        ? copied.getOrDefault(table.id(), 0L)
                        : due ? linked.getOrDefault(table.id(), 0L) : 0;
                Stage stage = !due ? Stage.COPIED : read > 0 ? Stage.COPYING : Stage.WAITING;
                byName.merge(
                        name,
                        new TableCopy(
                                name, stage, read, scope.part().estimatedRows().get(table.name()), reason),
                        TableCopy::plus);
            }
            // A pattern has found these since the start.
            reasons.forEach(
                    (name, reason) -> byName.putIfAbsent(name, new TableCopy(name, Stage.COPYING, 0, null, reason)));
        }
        return byName.values().stream()
                .sorted(Comparator.comparing(TableCopy::stage))
                .toList();
    }

    /** The rows are counted for all scopes together already. */
    private TableCopy plus(TableCopy other) {
        return new TableCopy(
                table,
                Collections.min(List.of(stage, other.stage)),
                rows,
                estimate == null || other.estimate == null ? null : estimate + other.estimate,
                reason != null ? reason : other.reason);
    }
}
