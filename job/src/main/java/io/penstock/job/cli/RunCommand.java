package io.penstock.job.cli;

import io.penstock.job.embedded.Runner;
import io.penstock.job.embedded.StateDirectory;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description =
                "Copies the matching rows and keeps them current, resuming from the newest state. SIGTERM stops it cleanly.")
final class RunCommand extends PipelineCommand {
    @Option(
            names = "--until-caught-up",
            description = "Stop once the target is live and has everything committed before this command.")
    private boolean untilCaughtUp;

    @Option(
            names = "--from-savepoint",
            paramLabel = "P",
            description = "Resume from this savepoint instead of the newest state.")
    private @Nullable Path savepoint;

    @Override
    @SuppressWarnings("SystemConsoleNull") // The launcher asks for the console that is null without a terminal.
    int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws InterruptedException {
        if (savepoint != null && !Files.isRegularFile(savepoint.resolve("_metadata"))) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot resume from %s: it has no _metadata file. Give a savepoint's directory."
                            .formatted(savepoint));
        }
        ProgressDisplay display = new ProgressDisplay(pipeline, state, out, System.console() != null);
        Runner runner = new Runner(pipeline, state, display);
        AtomicBoolean signalled = new AtomicBoolean();
        Signals.onTermination(() -> {
            if (signalled.getAndSet(true)) {
                runner.abort();
            } else {
                display.say("Stopping. A second signal stops at once, without a savepoint.");
                runner.stop();
            }
        });
        try {
            runner.run(savepoint, untilCaughtUp);
        } finally {
            display.endLine();
        }
        return 0;
    }
}
