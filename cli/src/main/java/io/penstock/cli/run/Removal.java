package io.penstock.cli.run;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.Arguments;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.StateOwner;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Drops what a pipeline keeps at its source, in its state directory and beside its rows. */
final class Removal {
    private final Pipeline pipeline;
    private final StateDirectory state;
    private final Consumer<String> out;
    private boolean found;

    Removal(Pipeline pipeline, StateDirectory state, Consumer<String> out) {
        this.pipeline = pipeline;
        this.state = state;
        this.out = out;
    }

    /** Returns whether there was anything of that name. The usual directory is the one beside the pipeline file. */
    boolean run(StateDirectory usual) {
        StateDirectory.Lock lock = state.exists() ? state.lock() : () -> {};
        try (lock) {
            new StateOwner(pipeline, state).requireOwn();
            pipeline.scopes().forEach(Removal::requireIdle);
            if (!state.hasRuns() && usual.hasRuns()) {
                throw Arguments.wrong(
                        "Cannot remove the pipeline %s: %s has no checkpoints, and %s has. Leave --state-dir out, or correct it."
                                .formatted(pipeline.name(), state.root(), usual.root()));
            }
            // The source first, because a slot that is left behind fills its disk.
            try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
                source.remove().forEach(this::done);
            }
            // Before the progress rows, which may be all that shows whose the checkpoints are.
            if (state.clear()) {
                done("Deleted the checkpoints in " + state.root() + ".");
            }
            pipeline.scopes().forEach(this::release);
            state.dropStreams();
        }
        return found;
    }

    /** Returns what the source and the targets keep under other names. */
    List<String> otherPipelines() {
        Set<String> others = new LinkedHashSet<>();
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            others.addAll(source.keptForPipelines());
        }
        for (PipelineScope scope : pipeline.scopes()) {
            withTarget(
                    scope,
                    target -> target.pipelines()
                            .keySet()
                            .forEach(name -> others.add("the progress row of %s on the target %s"
                                    .formatted(
                                            name, requireNonNull(scope.target()).endpoint()))));
        }
        return List.copyOf(others);
    }

    /** Only a Postgres source can tell whether a job runs. A sink that is away has no job either, and must not keep the slot from being dropped. */
    private static void requireIdle(PipelineScope written) {
        try {
            PipelineScope scope = StoredNames.resolve(written);
            withTarget(scope, target -> TargetGuard.of(scope, target).requireIdle(ErrorCode.ALREADY_RUNNING));
            if (scope.target() == null) {
                withBackup(scope, BackupAdmin::requireIdle);
            }
        } catch (PenstockException e) {
            if (e.code() == ErrorCode.ALREADY_RUNNING) {
                throw e;
            }
        }
    }

    private void release(PipelineScope written) {
        PipelineScope scope = StoredNames.resolve(written);
        withTarget(scope, target -> target.remove().forEach(this::done));
        withTarget(written.forCopy(), target -> {
            if (target.progress().isPresent()) {
                TargetGuard.of(written.forCopy(), target).requireIdle(ErrorCode.ALREADY_RUNNING);
                target.remove().forEach(this::done);
            }
        });
        withBackup(scope, BackupAdmin::release);
    }

    private void done(String what) {
        found = true;
        out.accept(what);
    }

    private static void withTarget(PipelineScope scope, Consumer<TargetAdmin> work) {
        if (scope.target() != null) {
            try (TargetAdmin target = scope.openTarget()) {
                work.accept(target);
            }
        }
    }

    private static void withBackup(PipelineScope scope, Consumer<BackupAdmin> work) {
        scope.backupSettings().ifPresent(settings -> {
            try (BackupAdmin backup = new BackupAdmin(settings)) {
                work.accept(backup);
            }
        });
    }
}
