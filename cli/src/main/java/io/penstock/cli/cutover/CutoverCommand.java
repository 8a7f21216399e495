package io.penstock.cli.cutover;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.JobArguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.cli.common.ScopeWords;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.Verifier;
import io.penstock.cli.verify.VerifyArguments;
import io.penstock.cli.verify.VerifyCommand;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.plan.StoredProgress;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cutover",
        description =
                "Waits until writes in scope have stopped, verifies, sets sequences, reports dangling references, and stops the job, or only that scope of it.")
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

    @Override
    protected int execute(Pipeline file, StateDirectory state, PrintWriter out) throws IOException {
        PipelineScope chosen = scope.one(file);
        Verifier.Request request = arguments.request(Set.of());
        Duration quiet = Arguments.period("--quiet-for", quietFor);
        if (quiet.toDays() > 0) {
            throw Arguments.wrong("Cannot use a --quiet-for of a day or more.");
        }
        PipelineScope block = StoredNames.resolve(chosen);
        Cutover.Job running = jobOf(block, state, Deadline.after(request.timeout()));
        Cutover.Report report;
        try (SourceAndTarget ends = new SourceAndTarget(block, running::isRunning)) {
            report = new Cutover(
                            ends,
                            request,
                            quiet,
                            new Display(arguments.json() ? new PrintWriter(Writer.nullWriter()) : out))
                    .run(running);
        }
        if (arguments.json()) {
            printJson(report, out);
        } else {
            print(report, file.scopes().size() > 1, out);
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

    private static void print(Cutover.Report report, boolean hasOthers, PrintWriter out) {
        VerifyCommand.printSummary(report.verification(), out);
        if (!report.ok()) {
            out.println("Nothing was cut over. Run again; with --repair, it mends those rows first.");
            return;
        }
        for (Counters.Setting counter : report.counters()) {
            out.printf(
                    "%s.%s %s%n",
                    counter.table(),
                    counter.column(),
                    counter.next() == null
                            ? "has no sequence or AUTO_INCREMENT on the target, so inserts must give its value."
                            : "goes on from " + counter.next() + ".");
        }
        for (Dangling dangling : report.dangling()) {
            out.printf(
                    Locale.ROOT,
                    "Dangling: %s (%s) refers to no row of %s in %,d rows%s. The foreign key %s is %s.%n",
                    dangling.table(),
                    String.join(", ", dangling.columns()),
                    dangling.parent(),
                    dangling.rows(),
                    dangling.keys().isEmpty() ? "" : ", such as " + String.join(", ", dangling.keys()),
                    dangling.foreignKey(),
                    dangling.declared() ? "on the target" : "only on the source");
        }
        if (report.savepoint() != null) {
            out.println("Stopped the job, with the savepoint " + report.savepoint());
        }
        out.println("The target is ready for the application's writes. Once you are sure of it, "
                + (hasOthers ? "take the scope out of the file." : "run `penstock remove`."));
    }

    private record Display(PrintWriter out) implements Cutover.Listener {
        @Override
        public void step(String what) {
            out.println(what);
            out.flush();
        }

        @Override
        public void verified(TableReport table) {
            VerifyCommand.print(table, out);
        }
    }
}
