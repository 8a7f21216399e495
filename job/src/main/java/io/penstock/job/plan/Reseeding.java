package io.penstock.job.plan;

import io.penstock.backup.Backup;
import io.penstock.backup.Chain;
import io.penstock.backup.Compaction;
import io.penstock.backup.Link;
import io.penstock.backup.Route;
import io.penstock.backup.manifest.Manifest;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.Deadline;
import io.penstock.model.PenstockException;
import io.penstock.model.Transaction;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.backup.BackupSettings;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.plan.Seed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A start without state, from the end of the pipeline's backup. That need not be a restore point: the log goes on from there. */
public record Reseeding(Pipeline pipeline, Preflight preflight, String lineage, Seed seed) {
    /** Checks all that it can, so that a target is never emptied in vain. Of the backup it makes a compaction, whose files are the copy. */
    public static Reseeding prepare(Pipeline pipeline, StartOptions intent, Path scratch) {
        BackupSettings settings = pipeline.scopes().get(0).backupSettings().orElseThrow();
        try (Backup backup = settings.access().open()) {
            Route route = Chain.of(backup).toTip();
            Manifest tip = route.last().manifest();
            backup.requireKeyFor(route.last());
            Preflight preflight = Preflight.ofReseeding(pipeline, intent, ScopeDefinition.parse(tip.definition()));
            preflight.findings().throwFirstProblem();
            Scope scope = preflight.scopes().get(0);
            LogStart start = new LogStart(tip.end().position(), tip.end().notes());
            requireLog(pipeline.sourceEngine(), scope, start, scratch);
            Link rows = Compaction.of(backup, route, scratch);
            return new Reseeding(
                    pipeline,
                    preflight,
                    tip.origin().lineage(),
                    new Seed(
                            BackupRows.filesOf(rows.manifest(), scope),
                            start,
                            tip.end().horizon()));
        }
    }

    /** By their scopes' stored names. */
    public Map<String, Seed> seeds() {
        return Map.of(pipeline.scopes().get(0).name(), seed);
    }

    /** Creates the target's tables, or empties them. */
    public void claimTarget() {

        pipeline.scopes()
                .get(0)
                .targetEngine(preflight.parts().get(0).replacement())
                .ifPresent(target -> target.progress(
                                preflight.scopes().get(0),
                                preflight.parts().get(0).blueprint())
                        .claim(lineage));
    }

    /** Some servers say that their log is gone only once it is read. */
    private static void requireLog(SourceEngine source, Scope scope, LogStart start, Path scratch) {
        try (LogReader log = source.openLog(scope.followed(), start, scratch)) {
            FirstCommit listener = new FirstCommit();
            Deadline deadline = Deadline.after(Duration.ofSeconds(30));
            while (!listener.seen && !deadline.hasPassed()) {
                log.poll(listener);
            }
        } catch (PenstockException e) {
            // The job copies that table again, or says why it does not.
            if (e.outdated() == null) {
                throw e;
            }
        }
    }

    private static final class FirstCommit implements LogReader.Listener {
        private boolean seen;

        @Override
        public void change(TablePlan table, @Nullable Row before, @Nullable Row after) {}

        @Override
        public void obscureChange(TablePlan table, @Nullable Row before, Row after) {}

        @Override
        public void truncate(TablePlan table) {}

        @Override
        public void commit(Transaction transaction) {
            seen = true;
        }
    }
}
