package io.penstock.cli.drill;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Guard;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.chain.Windows;
import io.penstock.backup.parquet.Operation;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.functions.mask.Masker;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * Compares the backup's rows at a savepoint with the source's own as they are now. The backup then says which rows have changed
 * in between, and those are left out.
 */
record SourceComparison(PipelineScope block, Backup backup, Savepoints savepoints, ChainStretch route, Path folder) {
    private static final String WHAT = "The backup against the source";
    private static final Duration CATCH_UP_WAIT = Duration.ofMinutes(30);

    /** A row can enter the scope and leave it again without a trace in the backup, so a difference must show twice. */
    Comparison.Result run() {
        SourceEngine source = block.sourceEngine();
        Scope scope = plan(source);
        Predicate<RowKey> suspects;
        try (Comparison first = gather(source, scope)) {
            Comparison.Result result = first.finish(WHAT, "source");
            if (result.differences() == 0) {
                return result;
            }
            suspects = first.differing();
        }
        try (Comparison second = gather(source, scope)) {
            return second.finish(WHAT, "source", suspects);
        }
    }

    private Scope plan(SourceEngine source) {
        try (SourceAdmin admin = source.openAdmin()) {
            return TableSelection.scopeOf(
                    block, admin, ScopeDefinition.parse(route.last().manifest().definition()));
        }
    }

    private Comparison gather(SourceEngine source, Scope scope) {
        Comparison comparison = new Comparison(scope, folder);
        try {
            readSource(source, scope, comparison);
            scope.tables().stream().filter(TablePlan::copyOnly).forEach(table -> comparison.ignoreTable(table.id()));
            ignoreChangesUpTo(windowWithAllSoFar(source, !scope.families().isEmpty()), comparison);
            RowsAtCommit.forEach(backup, route, folder, (key, row) -> comparison.expect(scope.table(key.table()), row));
            return comparison;
        } catch (RuntimeException e) {
            comparison.close();
            throw e;
        }
    }

    private void readSource(SourceEngine source, Scope scope, Comparison comparison) {
        Masker masker = new Masker(block.maskKey());
        try (ChunkReader reader = source.openChunkReader()) {
            scope.followed()
                    .only(table -> !table.isChosenByLinks())
                    .tables()
                    .forEach(table -> reader.readAll(table, row -> comparison.find(table, masker.row(table, row))));
        }
        List<TablePlan> linked = scope.only(TablePlan::isChosenByLinks).tables();
        if (!linked.isEmpty()) {
            try (PlainDatabase plain = Engines.openPlainSource(block.source())) {
                linked.forEach(table -> plain.scan(
                        PlainTable.ofSource(scope, table), row -> comparison.find(table, masker.row(table, row))));
            }
        }
    }

    /**
     * Only a savepoint can close a window from outside. The savepoint that is taken here is not kept.
     *
     * @param linked whether some rows can be owed for commits that the window has passed, until it is live
     */
    private Link windowWithAllSoFar(SourceEngine source, boolean linked) {
        Position goal;
        try (SourceAdmin admin = source.openAdmin()) {
            goal = admin.now();
        }
        Predicate<String> reached =
                position -> source.positions().parse(position).contains(goal);
        Deadline deadline = Deadline.after(CATCH_UP_WAIT);
        try (ProgressReader sink = block.openProgress()) {
            do {
                Link tip = backup.tipFrom(route.last());
                if (reached.test(tip.manifest().end().position())
                        && (!linked || tip.manifest().end().live())) {
                    return tip;
                } else if (sink.progress()
                        .filter(stored -> !linked || stored.phase() == Phase.LIVE)
                        .map(Progress::position)
                        .filter(reached)
                        .isPresent()) {
                    savepoints.dispose(savepoints.takeAny().path());
                }
            } while (deadline.pause());
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot compare with the source: the job has not caught up with it in %d minutes. See `penstock status FILE`."
                        .formatted(CATCH_UP_WAIT.toMinutes()));
    }

    private void ignoreChangesUpTo(Link tip, Comparison comparison) {
        if (tip.window() == route.last().window()) {
            return;
        }
        Guard guard = new Guard(backup, Guard.Depth.TALLY);
        Link next = backup.window(route.last().window() + 1);
        guard.requireLinked(route.last(), next);
        Windows since = new Windows(backup, next, tip);
        since.forEach(link -> guard.requireLogComplete(link, point -> {}));
        since.forEachKey((commit, key, operation) -> {
            if (operation == Operation.TRUNCATE) {
                comparison.ignoreTable(key.table());
            } else {
                comparison.ignore(key);
            }
        });
    }
}
