package io.penstock.cli.copy;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ReplaceArguments;
import io.penstock.cli.common.Screen;
import io.penstock.cli.cutover.Counters;
import io.penstock.job.copy.CopyPlan;
import io.penstock.job.copy.OneOffCopy;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.run.embedded.KnownColumns;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "copy",
        description =
                "Makes one consistent copy of the matching rows, and ends. It needs only the right to SELECT. With --replace, it refreshes an earlier copy in one step.")
public final class CopyCommand extends PipelineCommand {
    private static final int USUAL_JOBS = 4;
    private static final int MAX_JOBS = 32;

    @Option(names = "--dry-run", description = "Print the plan and the problems, and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--jobs",
            paramLabel = "N",
            description = "How many connections read, and how many write. Default: the number of processors, up to 4.")
    private int jobs = Math.min(USUAL_JOBS, Runtime.getRuntime().availableProcessors());

    @Mixin
    private final ReplaceArguments replace = new ReplaceArguments();

    @Override
    protected int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) throws InterruptedException {
        if (jobs < 1 || jobs > MAX_JOBS) {
            throw Arguments.wrong("Cannot use --jobs %d. Give a number from 1 to %d.".formatted(jobs, MAX_JOBS));
        }
        OneOffCopy copy = OneOffCopy.plan(pipeline, replace.consent());
        out.printf("%s: %s to %s%n", pipeline.name(), pipeline.source(), pipeline.destinations());
        copy.findings().notes().forEach(note -> out.println("  " + note));
        out.flush();
        copy.findings().throwAllProblems();
        if (dryRun) {
            out.println("No problems found.");
        } else {
            Screen screen = new Screen(out, Screen.hasTerminal());
            try {
                copy.run(
                        jobs,
                        new CopyDisplay(
                                screen, copy::estimateRows, copy.findings().notes(), plan -> finish(plan, state)));
            } finally {
                screen.showBelow("");
            }
        }
        return 0;
    }

    private static List<String> finish(CopyPlan plan, StateDirectory state) {
        Scope scope = plan.scope().wanted();
        List<String> lines = new ArrayList<>();
        try {
            KnownColumns.note(plan.block(), ScopeDefinition.of(scope), state);
        } catch (PenstockException e) {
            lines.add(
                    "Only the destinations remember which columns are new, so a target that is made anew gets them all. Give --state-dir a directory that can be written. "
                            + e.getMessage());
        }
        if (plan.target() != null) {
            lines.addAll(Counters.setAfterCopy(plan.block(), scope));
        }
        return lines;
    }
}
