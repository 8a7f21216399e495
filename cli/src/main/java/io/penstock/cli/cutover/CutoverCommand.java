package io.penstock.cli.cutover;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.JobArguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.cli.common.ScopeWords;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.Verifier;
import io.penstock.cli.verify.VerifyArguments;
import io.penstock.cli.verify.VerifyCommand;
import io.penstock.job.engines.Streams;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.plan.StoredProgress;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cutover",
        description =
                "Checks the rows, foreign keys and schema, waits for writes to stop, checks what has changed, sets sequences, and stops the job or that scope.")
public final class CutoverCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Mixin
    private final VerifyArguments arguments = new VerifyArguments();

    @Mixin
    private final JobArguments job = new JobArguments();

    @Option(
            names = "--quiet-for",
            paramLabel = "TIME",
            description = "For how long no row in scope must have changed. Default: 5s.")
    private String quietFor = "5s";

    @Option(
            names = "--accept",
            paramLabel = "KIND",
            split = ",",
            description = "Go on in spite of dangling rows (dangling), or of what the target's schema lacks (schema).")
    private List<String> accept = new ArrayList<>();

    @Option(names = "--confirm", description = "Also wait for Enter, by which you say that writes have stopped.")
    private boolean confirm;

    @Override
    protected int execute(Pipeline file, StateDirectory state, PrintWriter out) throws IOException {
        PipelineScope chosen = scope.one(file);
        if (chosen.hasStream()) {
            throw Streams.needsDatabase(
                    "cut over to",
                    requireNonNull(chosen.target()).endpoint(),
                    "To end it, stop the job and run `penstock remove FILE`.");
        }
        Verifier.Request request = arguments.request(Set.of());
        Duration quiet = Arguments.period("--quiet-for", quietFor);
        if (quiet.toDays() > 0) {
            throw Arguments.wrong("Cannot use a --quiet-for of a day or more. Give a shorter time, such as 5s.");
        }
        Cutover.Request wanted = new Cutover.Request(request, quiet, accepted());
        PipelineScope block = StoredNames.resolve(chosen);
        Cutover.Job running = jobOf(block, state, Deadline.after(request.timeout()));
        CutoverDisplay display =
                new CutoverDisplay(out, arguments.json() ? errors() : null, quiet, confirm ? System.in : null);
        Cutover.Report report;
        try (SourceAndTarget ends = new SourceAndTarget(block, running::isRunning)) {
            report = new Cutover(ends, wanted, display).run(running);
        }
        if (arguments.json()) {
            printJson(report);
        } else {
            display.print(
                    report,
                    file.scopes().size() > 1,
                    requireNonNull(block.target()).create() == Blueprint.Level.FULL);
        }
        return Math.max(report.ok() ? 0 : 1, VerifyCommand.exitCode(report.verification()));
    }

    /** The whole job is stopped only for the last of its scopes. */
    private Cutover.Job jobOf(PipelineScope block, StateDirectory state, Deadline deadline) {
        Cutover.Job whole = job.cluster()
                .<Cutover.Job>map(flink ->
                        new ClusterJob(flink, FlinkSettings.jobName(block.pipelineName()), job.savepointDirectory()))
                .orElseGet(() -> new EmbeddedRun(state));
        if (!whole.isRunning()) {
            return whole;
        }
        ScopeControl control = ScopeControl.of(job.flink(state, "cut over"), block.pipelineName());
        List<ScopeStatus> statuses = control.awaitStatuses(deadline);
        ScopeStatus own = statuses.stream()
                .filter(status -> status.scope().equals(block.name()))
                .findFirst()
                .orElse(null);
        if (own != null && !StoredProgress.of(block).cutOver()) {
            ScopeWords.requireWritten(block, own, "cut the target over");
        }
        boolean othersGoOn =
                statuses.stream().anyMatch(status -> !status.equals(own) && status.code() != ErrorCode.CUT_OVER);
        return othersGoOn ? new OneOfSeveral(control, block.name()) : whole;
    }

    private Set<Cutover.Flaw> accepted() {
        return accept.stream()
                .map(kind -> Stream.of(Cutover.Flaw.values())
                        .filter(flaw -> flaw.label().equals(kind))
                        .findFirst()
                        .orElseThrow(
                                () -> Arguments.wrong("Cannot accept %s. Write dangling or schema.".formatted(kind))))
                .collect(Collectors.toSet());
    }
}
