package io.penstock.sinks.target;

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
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A database that holds a scope's tables.
 *
 * @param scope as the job was planned
 * @param blueprint for the tables that its claim creates
 * @param create how much of the source's structure it follows; null if the source sends none
 */
public record TargetDestination(TargetEngine engine, Scope scope, Blueprint blueprint, Blueprint.@Nullable Level create)
        implements Destination {
    public static final String KIND = "target";

    /** Makes the destination for a source that sends no structure. */
    public TargetDestination(TargetEngine engine, Scope scope, Blueprint blueprint) {
        this(engine, scope, blueprint, null);
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    public WaitMeter.Party party() {
        return WaitMeter.Party.TARGET;
    }

    @Override
    public SinkProgress progress() {
        return engine.progress(scope, blueprint);
    }

    @Override
    public long epoch() {
        try (TargetAdmin admin = engine.openAdmin()) {
            return admin.progress().map(Progress::epoch).orElse(0L);
        }
    }

    @Override
    public CopySink openCopy(SinkContext context, String lineage, long rowsSeen, Consumer<byte[]> notes) {
        return new TargetCopySink(this, context, lineage, rowsSeen, notes);
    }

    @Override
    public LogSink openLog(SinkContext context, byte[] state) {
        return new TargetLogSink(this, context);
    }

    @Override
    public PenstockException diverged(String evidence) {
        return Progress.diverged(evidence);
    }

    TargetSession openSession(SinkContext context, Scope plans, String lineage) {
        return context.waits().apply(party()).opening(TargetSession.class, () -> engine.openSession(plans, lineage));
    }
}
