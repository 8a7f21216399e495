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

    @Option(
            names = "--from-backup",
            description = "Rebuild the target and the state from the backup, then go on from the live log.")
    private boolean fromBackup;

    @Option(names = "--replace", description = "With --from-backup: delete the rows that the target holds.")
    private boolean replace;

    @Override
    int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws InterruptedException {
        if (savepoint != null && !Files.isRegularFile(savepoint.resolve("_metadata"))) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot resume from %s: it has no _metadata file. Give a savepoint's directory."
                            .formatted(savepoint));
        }
        if (replace && !fromBackup) {
            throw Arguments.wrong(
                    "Cannot use --replace without --from-backup. Empty the target's tables yourself, or add that.");
        } else if (fromBackup && (savepoint != null || pipeline.backup() == null)) {
            throw Arguments.wrong(
                    "Cannot use --from-backup with --from-savepoint, or with a pipeline file that has no backup. Leave it out.");
        }
        ProgressDisplay display = new RunDisplay(pipeline, state, out);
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
            if (fromBackup) {
                display.say("Checking the backup, and compacting it.");
                runner.runFromBackup(replace, untilCaughtUp);
            } else {
                runner.run(savepoint, untilCaughtUp);
            }
        } finally {
            display.endLine();
        }
        return 0;
    }
}
