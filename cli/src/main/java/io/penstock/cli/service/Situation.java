package io.penstock.cli.service;

import io.penstock.cli.status.JobView;
import io.penstock.cli.status.Observation;
import io.penstock.cli.status.StatusReport;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.Preflight;
import io.penstock.job.run.RunView;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.time.Durations;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.control.ScopeStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * All that is known of a run at one moment. The health check, the metrics and the page are each made from one.
 *
 * @param scopes empty until the checks before the start have passed
 */
record Situation(Pipeline pipeline, RunView run, List<ScopeSituation> scopes) {
    /** A job stores its progress about once a second, even while the source is idle. */
    private static final Duration STANDSTILL = Duration.ofSeconds(25);
    /** The messages of the other codes can name a row's key. */
    private static final Set<ErrorCode> WITHOUT_KEYS = EnumSet.of(
            ErrorCode.UNREACHABLE,
            ErrorCode.LOGIN_FAILED,
            ErrorCode.MISSING_GRANT,
            ErrorCode.SERVER_SETTING,
            ErrorCode.ALREADY_RUNNING,
            ErrorCode.TARGET_EMPTIED,
            ErrorCode.FENCED,
            ErrorCode.CUT_OVER);

    /** One scope, with the report that {@code status} would print of it. */
    record ScopeSituation(Preflight.Part part, RunView.ScopeView view, Observation seen, StatusReport report) {
        String name() {
            return Objects.requireNonNullElse(part.block().label(), part.block().pipelineName());
        }

        /** Somebody has paused it or cut it over, so nothing is expected of it. */
        boolean isSetAside() {
            return ScopeControl.isPaused(view.status()) || view.status().code() == ErrorCode.CUT_OVER;
        }
    }

    static Situation of(Pipeline pipeline, RunView run, List<Preflight.Part> parts, Probes probes) {
        Map<String, RunView.ScopeView> views = run.scopes().stream()
                .collect(Collectors.toMap(view -> view.status().scope(), view -> view));
        Observation.Source source = probes.source(run.obstacle()).orElse(null);
        Map<WaitMeter.Party, JobView.Wait> waits = JobView.waitsIn(run.metrics().values(), MetricsText.OF_OPERATORS);
        RunView.Failure failure = run.state() == RunView.State.RETRYING ? run.failure() : null;
        List<ScopeSituation> scopes = new ArrayList<>();
        for (Preflight.Part part : parts) {
            RunView.ScopeView view = views.get(part.block().name());
            if (view != null) {
                JobView job = new JobView(
                        run.state() == RunView.State.RUNNING ? JobView.State.RUNNING : JobView.State.RESTARTING,
                        failure == null ? null : publicWords(failure.error()),
                        failure == null ? null : failure.at(),
                        waits,
                        List.of(view.status()));
                Observation seen = new Observation(
                        part.block(),
                        view.progress(),
                        view.building(),
                        view.status().code() == ErrorCode.CUT_OVER,
                        null,
                        source,
                        null,
                        job,
                        probes.failuresFor(part.block()));
                scopes.add(new ScopeSituation(part, view, seen, StatusReport.of(pipeline, seen, null)));
            }
        }
        return new Situation(pipeline, run, scopes);
    }

    /** Returns a sentence for each reason why the job is not doing its work. */
    List<String> problems() {
        Set<String> problems = new LinkedHashSet<>();
        RunView.Failure failure = run.failure();
        if (run.state() == RunView.State.STARTING) {
            problems.add(
                    run.obstacle() == null
                            ? "The job is starting."
                            : "The job is waiting: %s.".formatted(run.obstacle()));
        } else if (run.state() == RunView.State.RETRYING && failure != null) {
            problems.add("The job is retrying after " + publicWords(failure.error()));
        } else if (run.obstacle() != null) {
            problems.add("The job is waiting: %s.".formatted(run.obstacle()));
        }
        List<ScopeSituation> expected =
                scopes.stream().filter(scope -> !scope.isSetAside()).toList();
        for (ScopeSituation scope : expected) {
            ScopeStatus status = scope.view().status();
            scope.seen().failures().forEach(lost -> problems.add(publicWords(lost)));
            if (status.state() == ScopeStatus.State.FAILED) {
                problems.add("The scope %s has failed. %s"
                        .formatted(scope.name(), errorOf(status).orElse("")));
            } else if (status.state() == ScopeStatus.State.BEHIND
                    && !scope.seen().isCurrent()) {
                problems.add("The scope %s is behind.".formatted(scope.name()));
            }
        }
        // The first copy may scan for long without finding a row, and has no time to store.
        Duration still = Duration.between(run.movedAt(), Instant.now());
        if (problems.isEmpty()
                && still.compareTo(STANDSTILL) > 0
                && expected.stream()
                        .anyMatch(scope -> scope.view().progress() == null
                                || scope.view().progress().phase() != Phase.COPYING)) {
            problems.add("The job has stored nothing for %s.".formatted(Durations.brief(still)));
        }
        return List.copyOf(problems);
    }

    static Optional<String> errorOf(ScopeStatus status) {
        return ScopeControl.failureOf(status).map(Situation::publicWords);
    }

    /** Anybody who can reach the port reads these words, so they hold no value of any row. */
    static String publicWords(PenstockException error) {
        return WITHOUT_KEYS.contains(error.code())
                ? error.sentence()
                : error.code()
                        + ": The message may name a row, so it is not shown here. `penstock status FILE` prints it.";
    }
}
