package io.penstock.job.cli;

import io.penstock.job.Engines;
import io.penstock.job.embedded.StateDirectory;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.sinks.backup.BackupAdmin;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.SourceAdmin;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(
        name = "remove",
        description = "Drops the slot, the publication, the progress row and the checkpoints. Leaves the data.")
final class RemoveCommand extends PipelineCommand {
    @Override
    int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) {
        StateDirectory.Lock lock = state.exists() ? state.lock() : () -> {};
        try (lock) {
            // The source first: it refuses while a job is reading, and a slot that is left behind fills its disk.
            try (SourceAdmin source = Engines.source(pipeline).openAdmin()) {
                source.remove().forEach(out::println);
            }
            pipeline.each().forEach(scope -> release(scope, out));
            if (state.clear()) {
                out.println("Deleted the checkpoints in " + state.root() + ".");
            }
        }
        out.println("The pipeline " + pipeline.name() + " is removed."
                + (pipeline.each().stream().allMatch(scope -> scope.target() == null)
                        ? ""
                        : " The target's tables are as they were.")
                + (pipeline.each().stream().allMatch(scope -> scope.backup() == null) ? "" : " The backup is kept."));
        return 0;
    }

    private static void release(Pipeline scope, PrintWriter out) {
        Engines.target(scope, false).ifPresent(engine -> {
            try (TargetAdmin target = engine.openAdmin()) {
                target.remove().forEach(out::println);
            }
        });
        Engines.backup(scope).ifPresent(settings -> {
            try (BackupAdmin backup = new BackupAdmin(settings)) {
                backup.release();
            }
        });
    }
}
