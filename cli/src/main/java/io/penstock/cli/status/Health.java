package io.penstock.cli.status;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.ScopeWords;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.Durations;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The health check. Whatever is not known to be well counts against it. */
public final class Health {
    private Health() {}

    /** Each is a sentence; none if all is well. */
    public static List<String> problems(Pipeline pipeline, Observation seen, Duration maxLag, String asWritten) {
        List<String> problems = new ArrayList<>();
        ScopeStatus trouble = seen.trouble(pipeline).orElse(null);
        if (seen.cutOver() && pipeline.scopes().size() > 1) {
            return problems;
        }
        if (trouble != null && trouble.state() != ScopeStatus.State.BEHIND) {
            problems.add(ScopeWords.sentence(seen.block(), trouble));
        }
        if (seen.source() != null && seen.source().logRetention().lost() != null) {
            problems.add("The source no longer has the pipeline's log: %s."
                    .formatted(seen.source().logRetention().lost()));
        }
        if (seen.job().state() == JobView.State.FAILED || seen.job().state() == JobView.State.KILLED) {
            problems.add(seen.job().state() == JobView.State.FAILED ? "The job has failed." : "The job was killed.");
        }
        // At a higher parallelism, the target can go on for a while beside a backup that hangs.
        long longest = seen.job().waits().values().stream()
                .mapToLong(JobView.Wait::millis)
                .max()
                .orElse(0);
        if (longest > Math.max(maxLag.toMillis(), Observation.CURRENT.toMillis())) {
            problems.add(
                    "The job has waited %s for one answer.".formatted(Durations.brief(Duration.ofMillis(longest))));
        }
        if (!seen.failures().isEmpty()
                || seen.lag().filter(lag -> lag.compareTo(maxLag) <= 0).isEmpty()) {
            problems.add("The target is not known to have been current within " + asWritten + ".");
        } else if (problems.isEmpty()
                && seen.isCurrent()
                && !becomesLive(seen.block(), requireNonNull(seen.progress()))) {
            problems.add(
                    ScopeDefinition.parse(requireNonNull(seen.progress()).definition())
                                    .isWhole()
                            ? "The log has been read to its end, and the pipeline is still not live."
                            : "The pipeline is not live until its tables have been copied.");
        }
        if (seen.source() != null && !seen.cutOver()) {
            seen.source()
                    .unsynced()
                    .keySet()
                    .forEach(table -> problems.add("The table %s is not synced.".formatted(table)));
        }
        return problems;
    }

    /** A read-back takes it out of that phase for a moment only. */
    private static boolean becomesLive(PipelineScope block, Progress seen) {
        Deadline deadline = Deadline.after(Observation.CURRENT);
        boolean live = seen.phase() == Phase.LIVE;
        while (!live && deadline.pause()) {
            live = Observation.progressOf(block)
                    .filter(now -> now.phase() == Phase.LIVE)
                    .isPresent();
        }
        return live;
    }
}
