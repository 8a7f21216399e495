package io.penstock.job.run.cluster;

import io.penstock.job.graph.SyncJob;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.plan.Reseeding;
import io.penstock.job.plan.StartOptions;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;

/** Submits a pipeline. Its state is the cluster's business: it resumes from the savepoint or checkpoint that it is given. */
public final class ClusterRun {
    private final Pipeline pipeline;
    private final Submission submission;
    private final Consumer<String> out;

    /** Flink's own option for a savepoint works as well. */
    public ClusterRun(Pipeline pipeline, @Nullable String savepoint, Consumer<String> out) {
        Map<String, String> options = new HashMap<>(pipeline.flink());
        if (savepoint != null) {
            options.put(StateRecoveryOptions.SAVEPOINT_PATH.key(), savepoint);
        }
        this.pipeline = pipeline;
        this.submission = new Submission(pipeline.name(), options);
        this.out = out;
    }

    /** Without a savepoint there may be state all the same: an application cluster calls this again when its job is recovered. */
    public void run(StartOptions intent) {
        if (intent.afresh() && submission.hasSavepoint()) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot copy every table again from a savepoint. Leave the savepoint out, or name the tables.");
        }
        Preflight preflight = Preflight.of(
                pipeline, submission.hasSavepoint() ? Preflight.State.PRESENT : Preflight.State.UNKNOWN, intent);
        preflight.findings().throwFirstProblem();
        announce(preflight);
        preflight.readySinks();
        submit(preflight, null);
    }

    public void runFromBackup(StartOptions intent) {
        if (submission.hasSavepoint()) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND, "Cannot use --from-backup with a savepoint. Leave one out.");
        }
        Reseeding reseeding = Reseeding.prepare(pipeline, intent, Path.of(System.getProperty("java.io.tmpdir")));
        announce(reseeding.preflight());
        reseeding.preflight().readySinks();
        reseeding.claimTargets();
        submit(reseeding.preflight(), reseeding);
    }

    private void announce(Preflight preflight) {
        out.accept("Submitting %s: %s to %s".formatted(pipeline.name(), pipeline.source(), pipeline.destinations()));
        preflight.absences().forEach(out);
        preflight.findings().notes().forEach(note -> out.accept("  " + note));
    }

    private void submit(Preflight preflight, @Nullable Reseeding reseeding) {
        submission.execute(environment -> SyncJob.define(environment, pipeline, preflight, reseeding));
    }
}
