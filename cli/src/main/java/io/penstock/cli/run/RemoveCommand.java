package io.penstock.cli.run;

import io.penstock.cli.common.PipelineCommand;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.run.embedded.StateDirectory;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "remove",
        description = "Drops the slot, the publication, the progress row and the checkpoints. Leaves the data.")
public final class RemoveCommand extends PipelineCommand {
    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) {
        Removal removal = new Removal(pipeline, state, out::println);
        if (removal.run(usualState(pipeline))) {
            out.println("The pipeline " + pipeline.name() + " is removed."
                    + (pipeline.scopes().stream().allMatch(scope -> scope.target() == null)
                            ? ""
                            : " The target keeps what it holds.")
                    + (pipeline.scopes().stream().allMatch(scope -> scope.backup() == null)
                            ? ""
                            : " The backup is kept."));
            return 0;
        }
        List<String> others = removal.otherPipelines();
        others.forEach(other -> out.println("Found " + other + "."));
        out.println(
                "Nothing was removed, because nothing has the name " + pipeline.name() + "."
                        + (others.isEmpty()
                                ? ""
                                : " If one of those is this pipeline's, put its earlier name back in the file, and run again."));
        return 0;
    }
}
