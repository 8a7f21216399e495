package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import io.penstock.job.pipeline.BackupBlock;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineFile;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.run.cluster.Submission;
import io.penstock.job.run.embedded.KnownColumns;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.job.run.embedded.StateOwner;
import io.penstock.model.error.Shell;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command about one pipeline file. */
public abstract class PipelineCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The pipeline file.")
    private @Nullable Path file;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where checkpoints are kept. Default: .penstock/NAME beside FILE.")
    private @Nullable Path stateDirectory;

    /** Returns the exit code. */
    protected abstract int execute(Pipeline pipeline, StateDirectory state, PrintWriter out)
            throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        Remedies remedies = Remedies.of(requireNonNull(spec));
        remedies.fileIs(Shell.word(requireNonNull(file))
                + (stateDirectory == null ? "" : " --state-dir " + Shell.word(stateDirectory)));
        Pipeline pipeline = PipelineFile.read(file);
        List<BackupBlock> backups = pipeline.scopes().stream()
                .map(PipelineScope::backup)
                .filter(Objects::nonNull)
                .toList();
        if (backups.size() == 1) {
            remedies.backupIs(backups.get(0).asArguments());
        }

        StateDirectory state = stateDirectory != null ? new StateDirectory(stateDirectory) : usualState(pipeline);
        new StateOwner(pipeline, state).requireSameName();
        return execute(
                KnownColumns.recall(pipeline, state).keepingStreamsIn(Submission.isUnderWay() ? null : state.streams()),
                state,
                requireNonNull(spec).commandLine().getOut());
    }

    protected final CommandSpec spec() {
        return requireNonNull(spec);
    }

    protected final PrintWriter errors() {
        return requireNonNull(spec).commandLine().getErr();
    }

    /** Returns where the state is without {@code --state-dir}. */
    public final StateDirectory usualState(Pipeline pipeline) {
        return new StateDirectory(pipeline.usualState(requireNonNull(file)));
    }

    protected final void printJson(Object report) {
        JsonReport.print(report, requireNonNull(spec));
    }
}
