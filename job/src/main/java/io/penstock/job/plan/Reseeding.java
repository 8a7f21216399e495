package io.penstock.job.plan;

import io.penstock.backup.Backup;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.write.Compaction;
import io.penstock.job.guard.CopyPosition;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.plan.Seed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A start without state, from the ends of the scopes' backups. Those need not be restore points: the log goes on from the oldest.
 *
 * @param seeds by the scopes' stored names; a scope that has none is copied from the source
 */
public record Reseeding(Preflight preflight, String lineage, Map<String, Seed> seeds) {
    private static final String ALTERED = "its columns have changed since another scope's backup ended";

    private static final String LINKED = "it is linked, and a backup does not hold what joins its rows";

    private static final String MASKED = "its key is masked, and a backup does not hold the real one";

    private static final String STREAMED = "its target is a stream, which is copied to beside the log";

    /** The end of one scope's backup. */
    private record Tip(PipelineScope block, ChainStretch route, Position position) {
        Manifest manifest() {
            return route.last().manifest();
        }

        LogStart start() {
            return new LogStart(manifest().end().position(), manifest().end().notes());
        }
    }

    /** Checks all that it can, so that a target is never emptied in vain. Of each backup it makes a compaction, whose files are the copy. */
    public static Reseeding prepare(Pipeline pipeline, StartOptions intent, Path scratch) {
        SourceEngine source = pipeline.sourceEngine();
        List<Tip> tips = tipsOf(pipeline, source.positions());
        String lineage = lineageOf(tips);
        while (true) {
            Preflight preflight = narrowed(
                    tips,
                    Preflight.ofReseeding(
                            pipeline,
                            intent,
                            tips.stream()
                                    .collect(Collectors.toMap(
                                            tip -> tip.block().name(),
                                            tip -> ScopeDefinition.parse(
                                                    tip.manifest().definition())))));
            preflight.findings().throwFirstProblem();
            Tip oldest = tips.stream()
                    .reduce((one, other) -> other.position().contains(one.position()) ? one : other)
                    .orElseThrow();
            try {
                requireLog(source, preflight.scopes().read(), oldest.start(), scratch);
                return new Reseeding(preflight, lineage, seedsOf(tips, preflight, scratch));
            } catch (PenstockException e) {
                // The log is not kept for a scope that is left behind, so its backup alone may be too old.
                tips = tips.stream()
                        .filter(tip -> !oldest.position().contains(tip.position()))
                        .toList();
                if (e.code() != ErrorCode.POSITION_LOST || tips.isEmpty()) {
                    throw e;
                }
            }
        }
    }

    /** Creates the tables of the seeded scopes' targets, or empties them. */
    public void claimTargets() {
        for (Preflight.Part part : preflight.parts()) {
            if (seeds.containsKey(part.block().name())) {
                part.block()
                        .target(part.replacement())
                        .ifPresent(target ->
                                target.progress(part.scope(), part.blueprint()).claim(lineage));
            }
        }
    }

    private static List<Tip> tipsOf(Pipeline pipeline, Position.Format positions) {
        List<PipelineScope> backedUp = pipeline.scopes().stream()
                .filter(block -> block.backup() != null)
                .toList();
        List<Tip> tips = new ArrayList<>();
        for (PipelineScope block : backedUp) {
            try (Backup backup = open(block)) {
                ChainStretch route = Chain.of(backup).toTip();
                backup.requireKeyFor(route.last());
                if (CopyPosition.parse(route.last().manifest().end().position()).isPresent()) {
                    throw new PenstockException(
                            ErrorCode.BACKUP_DIVERGED,
                            "Cannot start from the backup in %s: `penstock copy` has made it, so it has no place in the log. Give the pipeline another path."
                                    .formatted(backup.location()));
                }
                tips.add(new Tip(
                        StoredNames.resolve(block),
                        route,
                        positions.parse(route.last().manifest().end().position())));
            } catch (PenstockException e) {
                throw block.blame(e);
            }
        }
        return tips;
    }

    private static String lineageOf(List<Tip> tips) {
        String lineage = tips.get(0).manifest().origin().lineage();
        for (Tip tip : tips) {
            if (!tip.manifest().origin().lineage().equals(lineage)) {
                throw new PenstockException(
                        ErrorCode.BACKUP_DIVERGED,
                        "Cannot start from the backups: those of %s and %s come from different runs of the pipeline. Give one of them another path."
                                .formatted(
                                        tips.get(0).block().describe(),
                                        tip.block().describe()));
            }
        }
        return lineage;
    }

    /**
     * The log is decoded once, from the oldest end, so a scope cannot start with columns that another has yet to hear of. Nor
     * does a backup say how far an unfinished copy had come.
     */
    private static Preflight narrowed(List<Tip> tips, Preflight preflight) {
        Map<Long, Integer> widths = new HashMap<>();
        preflight
                .parts()
                .forEach(part -> part.scope()
                        .followed()
                        .tables()
                        .forEach(table -> widths.merge(
                                table.id(), table.source().columns().size(), Math::min)));
        List<Preflight.Part> parts = new ArrayList<>();
        for (Preflight.Part part : preflight.parts()) {
            // A live end lacks nothing that the linker owed, so tables with plain filters can do without it until their
            // next cascade.
            boolean isLive = tips.stream()
                    .anyMatch(tip -> tip.block().name().equals(part.block().name())
                            && tip.manifest().end().live());
            Scope scope = (isLive ? part.scope().withoutCascadeLinks() : part.scope())
                    .awaitingLinked(table -> Optional.of(LINKED))
                    .awaitingMaskedKeys(MASKED);
            scope = part.block().hasStream() ? scope.awaitingAll(STREAMED) : scope;
            for (TablePlan table : scope.tables()) {
                int width = table.source().columns().size();
                String reason = !table.copyOnly() && width > widths.getOrDefault(table.id(), width)
                        ? ALTERED
                        : scope.copying().get(table.id());
                scope = reason == null ? scope : scope.awaiting(table.id(), reason);
            }
            parts.add(part.with(scope));
        }
        return new Preflight(parts, preflight.start(), preflight.intent(), preflight.findings());
    }

    private static Map<String, Seed> seedsOf(List<Tip> tips, Preflight preflight, Path scratch) {
        Map<String, Seed> seeds = new HashMap<>();
        for (Tip tip : tips) {
            try (Backup backup = open(tip.block())) {
                Manifest rows = Compaction.of(backup, tip.route(), scratch).manifest();
                String name = tip.block().name();
                seeds.put(
                        name,
                        new Seed(
                                BackupRows.filesOf(rows, preflight.partOf(name).scope()),
                                tip.start(),
                                tip.manifest().end().horizon()));
            }
        }
        return seeds;
    }

    private static Backup open(PipelineScope block) {
        return block.backupSettings().orElseThrow().access().open();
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
        public void uncertainChange(TablePlan table, @Nullable Row before, Row after) {}

        @Override
        public void truncate(TablePlan table) {}

        @Override
        public void commit(Transaction transaction) {
            seen = true;
        }
    }
}
