package io.penstock.cli.cutover;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.JobArguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.Verifier;
import io.penstock.cli.verify.VerifyArguments;
import io.penstock.cli.verify.VerifyCommand;
import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.embedded.StateDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cutover",
        description =
                "Waits until writes in scope have stopped, verifies, sets sequences, reports dangling references, and stops the job.")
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
        PipelineScope block = scope.one(file);
        Verifier.Request request = arguments.request(file, Set.of());
        Duration quiet = Arguments.period("--quiet-for", quietFor);
        if (quiet.toDays() > 0) {
            throw Arguments.wrong("Cannot use a --quiet-for of a day or more.");
        }
        Cutover.Job running = job.cluster()
                .<Cutover.Job>map(
                        flink -> new ClusterJob(flink, FlinkSettings.jobName(file.name()), job.savepointDirectory()))
                .orElseGet(() -> new EmbeddedRun(state));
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
            print(report, out);
        }
        return Math.max(report.ok() ? 0 : 1, VerifyCommand.exitCode(report.verification()));
    }

    private static void print(Cutover.Report report, PrintWriter out) {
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
        out.println(
                "The target is ready for the application's writes. Once you are sure of it, run `penstock remove`.");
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
