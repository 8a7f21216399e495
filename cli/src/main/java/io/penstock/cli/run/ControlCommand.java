package io.penstock.cli.run;

import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.ClusterArgument;
import io.penstock.cli.common.PipelineCommand;
import io.penstock.cli.common.ScopeArgument;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.plan.StoredNames;
import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.control.ScopeStatus;
import java.io.PrintWriter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command to one scope of a running job. It needs none of the pipeline's servers. */
abstract class ControlCommand extends PipelineCommand {
    @Mixin
    private final ScopeArgument scope = new ScopeArgument();

    @Mixin
    private final ClusterArgument cluster = new ClusterArgument();

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait for the job. Default: 5min.")
    private String timeout = "5min";

    private final String verb;

    ControlCommand(String verb) {
        this.verb = verb;
    }

    /** The scope has its stored name. */
    abstract void execute(ScopeControl job, PipelineScope block, Deadline deadline, PrintWriter out);

    @Override
    protected final int execute(Pipeline pipeline, StateDirectory state, PrintWriter out) {
        PipelineScope block = scope.one(pipeline);
        Deadline deadline = Deadline.after(Arguments.limit("--timeout", timeout));
        String what = verb + " " + block.describe();
        ScopeControl job = ScopeControl.of(cluster.flink(state, what), pipeline.name());
        ScopeStatus status = StoredNames.statusOf(job.awaitStatuses(deadline), pipeline, block)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_RUNNING,
                        "Cannot %s: the running job was started without it. Restart the job with this file."
                                .formatted(what)));
        if (status.code() == ErrorCode.CUT_OVER) {
            throw block.blame(ScopeControl.failureOf(status).orElseThrow());
        }
        execute(job, block.named(status.scope()), deadline, out);
        return 0;
    }
}
