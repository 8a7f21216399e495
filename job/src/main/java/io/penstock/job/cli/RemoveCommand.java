package io.penstock.job.cli;

import io.penstock.job.Engines;
import io.penstock.job.embedded.StateDirectory;
import io.penstock.job.pipeline.Pipeline;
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
            try (TargetAdmin target = Engines.target(pipeline).openAdmin()) {
                target.remove().forEach(out::println);
            }
            if (state.clear()) {
                out.println("Deleted the checkpoints in " + state.root() + ".");
            }
        }
        out.println("The pipeline " + pipeline.name() + " is removed. The target's tables are as they were.");
        return 0;
    }
}
