package io.penstock.cli.status;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.ClusterArgument;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.job.flink.FlinkRest;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Durations;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description =
                "Prints the phase, the lag, what the job waits on, its last error, and how near the source is to dropping its log.")
public final class StatusCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    @Option(
            names = "--max-lag",
            paramLabel = "TIME",
            description = "Exit 1 unless the target was current within this time, such as 5min, and the job can go on.")
    private @Nullable String maxLag;

    @Mixin
    private final ClusterArgument cluster = new ClusterArgument();

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out)
            throws IOException, InterruptedException {
        List<PipelineScope> chosen = scope.chosen(pipeline);
        Duration limit = maxLag == null ? null : Arguments.duration("--max-lag", maxLag);
        FlinkRest flink = cluster.cluster().orElse(null);
        Map<PipelineScope, Object> byScope = new LinkedHashMap<>();
        List<PenstockException> failures = new ArrayList<>();
        boolean healthy = true;
        JobView job = null;
        for (PipelineScope each : chosen) {
            Observation seen = Observation.of(each, state, flink, job);
            StatusReport report = StatusReport.of(
                    pipeline,
                    seen,
                    limit == null ? null : Health.problems(pipeline, seen, limit, String.valueOf(maxLag)));
            if (!json) {
                out.print(byScope.isEmpty() ? "" : System.lineSeparator());
                print(report, Optional.ofNullable(seen.progress()), seen.building(), out);
            }
            byScope.put(each, report);
            seen.trouble(pipeline)
                    .filter(status -> status.state() == ScopeStatus.State.FAILED && status.code() != ErrorCode.CUT_OVER)
                    .flatMap(ScopeControl::failureOf)
                    .map(each::blame)
                    .ifPresent(failures::add);
            seen.failures().stream().map(each::blame).forEach(failures::add);
            healthy &= report.problems().isEmpty();
            job = seen.job();
        }
        if (json) {
            printJson(scope.report(pipeline, byScope));
        }
        out.flush();
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
        return healthy ? 0 : 1;
    }

    private static void print(StatusReport report, Optional<Progress> progress, BuildStatus building, PrintWriter out) {
        line("Pipeline", report.name(), out);
        line(
                "Phase",
                report.state()
                        + progress.filter(stored -> !report.state().equals(report.phase()) && !report.cutOver())
                                .map(StatusCommand::held)
                                .orElse(""),
                out);
        line("Cutover", report.cutOver() ? "the target has been cut over, and belongs to the application" : null, out);
        line("One-off copy", report.copiedAt() == null ? null : "as of " + report.copiedAt(), out);
        line("Scope error", report.scopeError(), out);
        line("Backlog", report.needsCopy() ? "given up, so it catches up by a copy of every table" : null, out);
        line("Job", report.job(), out);
        line(
                "Lag",
                report.lagMillis() == null ? null : String.format(Locale.ROOT, "%.1f s", report.lagMillis() / 1000.0),
                out);
        line("Position", report.position(), out);
        line("Rows", progress.map(ProgressDisplay::counts).orElse(null), out);
        StatusReport.NewestWindow window = report.backup();
        line(
                "Backup",
                window == null ? null : "window %d, up to %s".formatted(window.window(), window.lastCommit()),
                out);
        line("Log kept", size(report.retainedLogBytes()), out);
        line("Log headroom", size(report.logHeadroomBytes()), out);
        line("Log place", report.logPlace(), out);
        line("Log expires", expiry(report), out);
        line("Log lost", report.logLost(), out);
        line("Warning", report.logWarning(), out);
        line("Waiting on", report.waitingOn(), out);
        line("Last error", report.lastError(), out);
        line("Error at", report.lastErrorAt(), out);
        report.copying().forEach((table, reason) -> line("Copying", "%s, because %s".formatted(table, reason), out));
        report.newTableProblems().forEach(problem -> line("New table", problem, out));
        line("Indexes", building.isDone() ? null : building.activity(), out);
        report.leftOut().forEach(what -> line("Left out", what, out));
        report.heldBack().forEach((table, columns) -> line("Held back", MaskAdvice.heldBack(table, columns), out));
        report.problems().forEach(out::println);
    }

    /** Says what the destination holds while no job keeps it current. */
    private static String held(Progress stored) {
        Instant time = stored.sourceTime();
        return switch (stored.phase()) {
            case COPYING -> "; the first copy is not complete";
            case CATCHING_UP -> "; the rows have not caught up yet";
            case LIVE ->
                "; the rows equal the source's"
                        + (time == null ? " at some commit" : " as of " + time.truncatedTo(ChronoUnit.SECONDS));
        };
    }

    private static @Nullable String expiry(StatusReport report) {
        Long retention = report.logRetentionMillis();
        Long left = report.logExpiresInMillis();
        if (retention == null) {
            return null;
        }
        String rule = Durations.brief(Duration.ofMillis(retention)) + " after it is written";
        if (left == null) {
            return rule;
        }
        return rule
                + (left == 0
                        ? "; what is unread can go at any moment"
                        : "; what is unread is safe for " + Durations.brief(Duration.ofMillis(left)));
    }

    private static void line(String label, @Nullable String value, PrintWriter out) {
        if (value != null) {
            out.printf("%-14s%s%n", label + ":", value);
        }
    }

    private static @Nullable String size(@Nullable Long bytes) {
        return bytes == null ? null : String.format(Locale.ROOT, "%,.1f MB", Math.max(0, bytes) / 1e6);
    }
}
