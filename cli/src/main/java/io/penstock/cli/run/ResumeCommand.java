package io.penstock.cli.run;

import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(
        name = "resume",
        description = "Has a running job write a paused scope again, or try one that has failed at once.")
public final class ResumeCommand extends ControlCommand {
    public ResumeCommand() {
        super("resume");
    }

    @Override
    void execute(ScopeControl job, PipelineScope block, Deadline deadline, PrintWriter out) {
        ScopeStatus before = job.awaitStatuses(deadline).stream()
                .filter(each -> each.scope().equals(block.name()))
                .findFirst()
                .orElse(null);
        if (before != null && before.code() == null && !ScopeControl.isPaused(before)) {
            out.printf("Nothing to do: %s was not paused.%n", block.describe());
            return;
        }

        ScopeStatus status = job.resume(block.name(), deadline);
        ScopeControl.failureOf(status).ifPresent(failure -> {
            throw block.blame(failure);
        });
        out.printf(
                "Resumed %s. %s%n",
                block.describe(),
                (before != null && before.needsCopy()) || status.needsCopy()
                        ? "Its backlog was given up, so every table is copied again. `penstock status FILE` says when it is live."
                        : "It catches up from its backlog, with no copy.");
    }
}
