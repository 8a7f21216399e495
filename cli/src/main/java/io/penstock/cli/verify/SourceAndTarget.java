package io.penstock.cli.verify;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.functions.mask.Masker;
import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.stream.StreamAdmin;
import io.penstock.sinks.stream.StreamTarget;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Connections to a pipeline's source and target, from outside its job. */
public final class SourceAndTarget implements AutoCloseable {
    private final PipelineScope block;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final SourceAdmin admin;
    private final PlainDatabase source;
    private final @Nullable TargetAudit database;
    private final @Nullable StreamAdmin stream;
    private final JobFollower job;
    private final Masker masker;

    /** The supplier says whether the pipeline's embedded job is running. */
    public SourceAndTarget(PipelineScope block, BooleanSupplier runsHere) {
        if (block.target() == null) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot compare the target of %s: its file has none. To check its backup, run `penstock backup verify %s`."
                            .formatted(
                                    block.name(), requireNonNull(block.backup()).asArguments()));
        }
        this.block = block;
        this.masker = new Masker(block.maskKey());
        try {
            SourceEngine engine = block.sourceEngine();
            admin = engine.openAdmin();
            closers.push(admin::close);
            source = Engines.openPlainSource(block.source());
            closers.push(source::close);
            if (block.target(Replacement.NONE).orElseThrow() instanceof StreamTarget events) {
                StreamAdmin opened = events.openAdmin();
                closers.push(opened::close);
                stream = opened;
                database = null;
                job = new JobFollower(admin, engine.positions(), opened, lineage -> opened.hasWriter(), runsHere);
            } else {
                database = block.targetEngine().openAudit();
                closers.push(database::close);
                stream = null;
                job = new JobFollower(admin, engine.positions(), database, database::hasWriter, runsHere);
            }
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    public PlainDatabase source() {
        return source;
    }

    /** The target must be a database. */
    public TargetAudit target() {
        return requireNonNull(database);
    }

    HeldTable tableOf(TablePlan plan) {
        return stream == null
                ? new HeldTable.InDatabase(plan, target())
                : new HeldTable.InStream(plan, stream.rowsOf(plan));
    }

    boolean isCutOver() {
        return database != null && database.isCutOver();
    }

    Masker masker() {
        return masker;
    }

    public JobFollower job() {
        return job;
    }

    /** Returns the tables and columns that the target has by now. */
    public Scope scope() {
        ScopeDefinition stored = ScopeDefinition.parse(job.progress().definition());
        Scope scope = TableSelection.scopeOf(block, admin, stored);
        for (TablePlan table : scope.tables()) {
            if (!stored.hasPlaced(table)) {
                throw ScopeDefinition.edited("%s is written to %s, and not to %s"
                        .formatted(table.name(), stored.targetNameOf(table.name()), table.targetName()));
            }
        }
        return scope;
    }

    /** Returns each table's features, as the source's catalog has them now. */
    public Map<Long, List<Feature>> features(Scope scope) {
        return admin.features(scope.tables());
    }

    /** Returns a sentence for each table that the file asks for, and that the target does not get. */
    public List<String> unsynced() {
        return List.copyOf(TableSelection.unsynced(
                        block.name(),
                        block.tables(),
                        admin,
                        ScopeDefinition.parse(job.progress().definition()))
                .values());
    }

    void requireRepairable() {
        if (stream != null) {
            throw Streams.needsDatabase(
                    "repair",
                    requireNonNull(block.target()).endpoint(),
                    "Leave --repair out. To mend the stream, stop the job and run `penstock run FILE --recopy`, which sends only the differences. With a table's name after --recopy, it reads only that table.");
        }
        try (TargetAdmin asked = block.targetEngine().openAdmin()) {
            TargetGuard.of(block, asked).beforeRepair(block.source());
        }
    }

    /** Waits for the job to catch up. Returns false if there is none, and the target is behind. */
    public boolean requireCurrent(Duration timeout) {
        JobFollower.Outcome outcome = job.catchUp(Deadline.after(timeout));
        Phase phase = job.progress().phase();
        if (outcome == JobFollower.Outcome.TIMED_OUT) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot compare the target with the source: it is %s, and has not caught up in %d s. See `penstock status FILE`, or raise --timeout."
                            .formatted(phase.label(), timeout.toSeconds()));
        } else if (phase == Phase.COPYING) {
            throw new PenstockException(
                    ErrorCode.NOT_RUNNING,
                    "Cannot compare the target with the source: its copy is unfinished, and no job is running. Start it with `penstock run FILE`.");
        }
        return outcome == JobFollower.Outcome.REACHED;
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
