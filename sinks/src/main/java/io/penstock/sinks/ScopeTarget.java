package io.penstock.sinks;

import io.penstock.model.Binary;
import io.penstock.model.Position;
import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSession;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The target of one of several scopes. It has no first copy. */
public final class ScopeTarget implements ScopeSink {
    private final LogWriter log;
    private final SeenProgress seen;

    public record Factory(int scope, String pipeline, TargetEngine engine, Position.Format positions)
            implements ScopeSink.Factory {
        @Override
        public String name() {
            return "target " + pipeline;
        }

        @Override
        public WaitMeter.Party party() {
            return WaitMeter.Party.TARGET;
        }

        @Override
        public ScopeSink open(byte @Nullable [] state, Element.Resume resume, WaitMeter waits) throws IOException {
            SeenProgress seen = state == null
                    ? new SeenProgress(resume.lineage(), 0, null)
                    : Binary.fromBytes(state, SeenProgress::read);
            TargetSession session =
                    waits.opening(TargetSession.class, () -> engine.openSession(resume.scope(), seen.lineage()));
            try {
                return new ScopeTarget(
                        new LogWriter(session, positions, resume, seen.requireNotBehind(session.progress(), positions)),
                        seen);
            } catch (RuntimeException e) {
                session.close();
                throw e;
            }
        }
    }

    private ScopeTarget(LogWriter log, SeenProgress seen) {
        this.log = log;
        this.seen = seen;
    }

    @Override
    public void accept(Element element) {
        log.accept(element);
    }

    @Override
    public boolean holdsChanges() {
        return log.holdsChanges();
    }

    @Override
    public void tick() {
        log.tick();
    }

    @Override
    public void relieve() {
        log.relieve();
    }

    @Override
    public byte[] checkpoint(@Nullable String savepoint) throws IOException {
        return Binary.toBytes(
                new SeenProgress(seen.lineage(), 0, log.checkpoint().text()), SeenProgress::write);
    }

    @Override
    public void close() {
        log.close();
    }
}
