package io.penstock.cli.run;

import io.penstock.cli.common.ScopeWords;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(
        name = "pause",
        description = "Stops writing one scope of a running job, and closes its connections. The others go on.")
public final class PauseCommand extends ControlCommand {
    public PauseCommand() {
        super("pause");
    }

    @Override
    void execute(ScopeControl job, PipelineScope block, Deadline deadline, PrintWriter out) {
        ScopeStatus status = job.pause(block.name(), deadline);
        out.println(ScopeWords.sentence(block, status));
        if (!status.needsCopy()) {
            out.println(
                    "Its changes wait in a backlog. If that outgrows penstock.backlog.max-size, or is large when the job restarts, resuming copies every table again.");
        }
    }
}
