package io.penstock.job.run.cluster;

import io.penstock.job.engines.Engines;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.restore.RestorePlan;
import io.penstock.job.run.RunListener;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;

/** Submits a restore. Its source never finishes, so the client stays, and cancels the job once the target has reached the point. */
public final class ClusterRestore {
    private static final Duration POLL = Duration.ofMillis(250);
    private static final long ANSWER_SECONDS = 120;
    private static final int BUILD_CONNECTIONS = 2;

    private ClusterRestore() {}

    /** Returns empty unless the point was reached. A follower is left to run. */
    public static Optional<BuildStatus> run(RestorePlan plan, Map<String, String> options, RunListener listener) {
        Submission submission =
                new Submission(plan.jobName(), plan.point() == null ? options : FlinkSettings.oneOff(options));
        plan.claimTarget();
        if (plan.point() == null) {
            submission.execute(plan::define);
            return Optional.empty();
        }
        JobClient job = submission.start(plan::define);
        try (DatabaseAdmin target = Engines.target(plan.target()).openAdmin()) {
            while (true) {
                Optional<Progress> progress = target.progress();
                progress.ifPresent(listener::progress);
                if (progress.filter(plan::isDone).isPresent()) {
                    await(job.cancel());
                    return Optional.of(plan.finish(BUILD_CONNECTIONS));
                } else if (await(job.getJobStatus()).isGloballyTerminalState()) {
                    await(job.getJobExecutionResult());
                    return Optional.empty();
                }
                Deadline.rest(POLL);
            }
        }
    }

    private static <T> T await(CompletableFuture<T> answer) {
        return Submission.call(() -> answer.get(ANSWER_SECONDS, TimeUnit.SECONDS));
    }
}
