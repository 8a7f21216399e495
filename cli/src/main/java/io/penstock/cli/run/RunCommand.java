package io.penstock.cli.run;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.FailureWording;
import io.penstock.cli.common.Message;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.Screen;
import io.penstock.cli.common.Signals;
import io.penstock.cli.common.StartArguments;
import io.penstock.cli.service.Service;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.plan.StartOptions;
import io.penstock.job.run.cluster.ClusterRun;
import io.penstock.job.run.cluster.Submission;
import io.penstock.job.run.embedded.Runner;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.WarmUp;
import io.penstock.model.error.PenstockException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description =
                "Copies the matching rows and keeps them current, resuming from the newest state. SIGTERM stops it cleanly.")
public final class RunCommand extends PipelineCommand implements FailureWording {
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

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Serve /health, /metrics and a read-only status page there, as in 127.0.0.1:9464.")
    private @Nullable String listen;

    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "With json, print each line as an object, for a log collector. Default: text.")
    private LogFormat logFormat = LogFormat.TEXT;

    @Mixin
    private final StartArguments start = new StartArguments();

    private @Nullable String pipelineName;

    /** As text, the last line starts with its code and not with a time, since scripts look for it there. */
    @Override
    public String lineFor(PenstockException problem) {
        return logFormat == LogFormat.TEXT
                ? problem.sentence()
                : line(new Message(Message.Level.ERROR, problem.sentence(), Map.of("code", problem.code())));
    }

    private String line(Message message) {
        return logFormat.line(message, pipelineName, spec());
    }

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws InterruptedException {
        pipelineName = pipeline.name();
        StartOptions intent = start.intent();
        if ((intent.afresh() && savepoint != null)
                || (fromBackup && (intent.afresh() || !intent.recopy().isEmpty()))) {
            throw Arguments.wrong(
                    "Cannot use --recopy with --from-backup, nor with --from-savepoint unless it names a table. Leave one out.");

        } else if (intent.replace()
                && !fromBackup
                && pipeline.scopes().stream().allMatch(scope -> scope.target() == null)) {
            throw Arguments.wrong("Cannot use --replace with a pipeline file that has no target. Leave it out.");
        } else if (fromBackup
                && (savepoint != null || pipeline.scopes().stream().allMatch(scope -> scope.backup() == null))) {
            throw Arguments.wrong(
                    "Cannot use --from-backup with --from-savepoint, or with a pipeline file that has no backup. Leave it out.");
        }
        if (!Submission.isUnderWay()) {
            runEmbedded(pipeline, state, intent, pipeline.printsEvents() ? errors() : out);
        } else if (listen != null) {
            throw Arguments.wrong(
                    "Cannot use --listen on a cluster. Leave it out, and turn Flink's own Prometheus reporter on.");
        } else if (untilCaughtUp) {
            throw Arguments.wrong(
                    "Cannot use --until-caught-up on a cluster. Watch `penstock status FILE --cluster URL`, and end the job with `flink stop`.");
        } else if (fromBackup) {
            new ClusterRun(pipeline, null, text -> out.println(line(Message.info(text)))).runFromBackup(intent);
        } else {
            new ClusterRun(pipeline, savepoint, text -> out.println(line(Message.info(text)))).run(intent);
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
        // A line that is rewritten would run into the events.
        Screen screen =
                new Screen(out, Screen.hasTerminal() && !pipeline.printsEvents() && logFormat == LogFormat.TEXT);
        RunDisplay display = new RunDisplay(pipeline, state, screen, this::line);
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
                    runner.noteStopped();
                    display.stopped(null);
                    return 0;
                });
        LogWatch log =
                new LogWatch(pipeline, display::view, warning -> display.say(Message.warning("Warning: " + warning)));
        try (log;
                Service service = listen == null ? null : new Service(listen, pipeline, display::view)) {
            if (service != null) {
                display.onStart(service::starting);
                display.say("Listening on " + service.url());
            }
            if (fromBackup) {
                display.say("Checking the backup, and compacting it.");
                runner.runFromBackup(intent, untilCaughtUp);
            } else {
                if (intent.replace()
                        && !intent.afresh()
                        && (from != null || state.newestSnapshot().isPresent())) {
                    display.say(
                            "There is state to resume from, so --replace deletes nothing but in tables that are new to the pipeline. To start over, run `penstock remove FILE` first.");
                }
                runner.run(from, intent, untilCaughtUp);
            }
        } finally {
            display.clear();
        }
    }
}
