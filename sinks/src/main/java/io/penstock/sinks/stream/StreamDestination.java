package io.penstock.sinks.stream;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.destination.CopySink;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.target.TargetDestination;
import java.util.function.Consumer;

/**
 * A stream that gets a scope's changes. It has one writer, so its tables are always copied beside the log.
 *
 * @param scope as the job was planned
 */
record StreamDestination(StreamTarget target, Scope scope) implements Destination {
    @Override
    public String kind() {
        return TargetDestination.KIND;
    }

    @Override
    public WaitMeter.Party party() {
        return WaitMeter.Party.TARGET;
    }

    @Override
    public SinkProgress progress() {
        return target.progress(scope, Blueprint.KEYS_ONLY);
    }

    @Override
    public long epoch() {
        try (TargetAdmin admin = target.openAdmin()) {
            return admin.progress().map(Progress::epoch).orElse(0L);
        }
    }

    @Override
    public CopySink openCopy(SinkContext context, String lineage, long rowsSeen, Consumer<byte[]> notes) {
        throw diverged("the job's state is in the middle of a copy to another target");
    }

    @Override
    public LogSink openLog(SinkContext context, byte[] state) {
        return new StreamLogSink(target, context);
    }

    @Override
    public PenstockException diverged(String evidence) {
        return Progress.diverged(evidence);
    }
}
