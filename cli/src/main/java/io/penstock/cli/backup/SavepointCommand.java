package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Label;
import io.penstock.cli.common.JobArguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.cluster.Savepoints;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.Shell;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "savepoint",
        description = "Takes a savepoint of the running job, and records it in the backup as a restore point.")
public final class SavepointCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Mixin
    private final JobArguments job = new JobArguments();

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    /** The window and the position are null without a backup, and during the copy. */
    public record Report(
            String savepoint,
            @Nullable Long window,
            @Nullable String position,
            boolean restorePoint) {}

    @Override
    protected int execute(Pipeline file, StateDirectory state, PrintWriter out) throws IOException {
        List<PipelineScope> chosen = scope.chosen(file);
        PipelineScope block = chosen.size() == 1 ? chosen.get(0) : null;
        Savepoints.Taken taken = job.savepoints(file, block, state).take();
        Label label = taken.label();
        Report report = new Report(
                taken.path().replaceFirst("^file:", ""),
                label == null ? null : label.window(),
                label == null ? null : label.position(),
                taken.isRestorePoint());
        if (json) {
            printJson(report);
            return 0;
        }
        out.println("Took the savepoint " + report.savepoint());
        if (report.restorePoint()) {
            out.println(
                    "It is the end of window %d of the backup. To restore it, run `penstock restore %s --to-savepoint %s --target URL` with the URL of an empty database."
                            .formatted(
                                    report.window(),
                                    Shell.word(
                                            requireNonNull(requireNonNull(block).backup())
                                                    .location()),
                                    Shell.word(report.savepoint())));
        } else if (block != null && block.backup() != null) {
            out.println("It is no restore point, because the scope is not live. The job can resume from it.");
        }
        return 0;
    }
}
