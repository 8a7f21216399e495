package io.penstock.cli.run;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ProgressDisplay;
import io.penstock.cli.common.Signals;
import io.penstock.cli.common.StartArguments;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.cluster.ClusterRun;
import io.penstock.job.run.cluster.Submission;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.WarmUp;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description =
                "Copies the matching rows and keeps them current, resuming from the newest state. SIGTERM stops it cleanly.")
public final class RunCommand extends PipelineCommand {
    @Option(
            names = "--until-caught-up",
            description =
                    "Stop once every target is live and has everything committed before this command. It does not wait for a scope that is paused or has failed.")
    private boolean untilCaughtUp;

    @Option(
            names = "--from-savepoint",
            paramLabel = "P",
            description = "Resume from this savepoint instead of the newest state.")
    private @Nullable String savepoint;

    @Option(
            names = "--from-backup",
            description = "Rebuild the target and the state from the backup, then go on from the live log.")
    private boolean fromBackup;

    @Mixin
    private final StartArguments start = new StartArguments();

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws InterruptedException {
        StartOptions intent = start.intent();
        if ((intent.afresh() && savepoint != null)
                || (fromBackup && (intent.afresh() || !intent.recopy().isEmpty()))) {
            throw Arguments.wrong(
                    "Cannot use --recopy with --from-backup, nor with --from-savepoint unless it names a table. Leave one out.");

        } else if (intent.replace()
                && (savepoint != null
                        || (pipeline.scopes().stream().allMatch(scope -> scope.target() == null) && !fromBackup))) {
            throw Arguments.wrong(
                    "Cannot use --replace with --from-savepoint, or with a pipeline file that has no target. Leave it out.");
        } else if (fromBackup
                && (savepoint != null || pipeline.scopes().stream().allMatch(scope -> scope.backup() == null))) {
            throw Arguments.wrong(
                    "Cannot use --from-backup with --from-savepoint, or with a pipeline file that has no backup. Leave it out.");
        }
        if (!Submission.isUnderWay()) {
            runEmbedded(pipeline, state, intent, pipeline.printsEvents() ? errors() : out);
        } else if (untilCaughtUp) {
            throw Arguments.wrong(
                    "Cannot use --until-caught-up on a cluster. Watch `penstock status`, and end the job with `flink stop`.");
        } else if (fromBackup) {
            new ClusterRun(pipeline, null, out::println).runFromBackup(intent);
        } else {
            new ClusterRun(pipeline, savepoint, out::println).run(intent);
        }
        return 0;
    }

    private void runEmbedded(Pipeline pipeline, StateDirectory state, StartOptions intent, PrintWriter out)
            throws InterruptedException {
        Path from = savepoint == null ? null : Path.of(savepoint.replaceFirst("^file:", ""));
        if (from != null && !Files.isRegularFile(from.resolve("_metadata"))) {
            throw Arguments.wrong(
                    "Cannot resume from %s: it has no _metadata file. Give a savepoint's directory.".formatted(from));
        }
        WarmUp.ofRpc();
        ProgressDisplay display = new RunDisplay(pipeline, state, out);
        Runner runner = new Runner(pipeline, state, display);
        AtomicBoolean signalled = new AtomicBoolean();
        Signals.onTermination(
                () -> {
                    if (signalled.getAndSet(true)) {
                        runner.abort();
                    } else {
                        display.say("Stopping. A second signal stops at once, without a savepoint.");
                        runner.stop();
                    }
                },
                () -> {
                    display.stopped(null);
                    return 0;
                });
        try {
            if (fromBackup) {
                display.say("Checking the backup, and compacting it.");
                runner.runFromBackup(intent, untilCaughtUp);
            } else {
                if (intent.replace()
                        && !intent.afresh()
                        && state.newestSnapshot().isPresent()) {
                    display.say(
                            "There is state to resume from, so --replace deletes nothing but in tables that are new to the pipeline. To start over, run `penstock remove` first.");
                }
                runner.run(from, intent, untilCaughtUp);
            }
        } finally {
            display.endLine();
        }
    }
}
