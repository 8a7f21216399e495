package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Json;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.stream.mirror.Mirror;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamProgress;
import io.penstock.sinks.stream.transport.StreamState;
import io.penstock.sinks.stream.transport.StreamTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A writer's hold on a stream, with the mirror that follows it. One thread uses it. */
final class StreamSession implements AutoCloseable {
    /** A job that has shut this one out stores its epoch a moment later. */
    private static final Duration SUCCESSOR_WAIT = Duration.ofSeconds(5);

    private final StreamTarget target;
    private final EventStream stream;
    private final WaitMeter waits;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final EventStream.Writer writer;
    private final Mirror mirror;
    private final Map<String, ChannelNote> notes;
    private final String lineage;
    private final long epoch;
    private StreamState stored;
    private ScopeDefinition definition;
    private boolean tablesChanged;

    StreamSession(StreamTarget target, SinkContext context, String lineage, long epoch) {
        this.target = target;
        this.lineage = lineage;
        this.epoch = epoch;
        this.waits = context.waits().apply(WaitMeter.Party.TARGET);
        this.stream = waits.opening(EventStream.class, target.opener()::open);
        closers.push(stream::close);
        try {
            // A job that is out of date must not shut its successor out.
            requireCurrent();
            this.writer = stream.takeOver();
            closers.push(writer::close);
            this.stored = requireCurrent();
            this.notes = new HashMap<>(stored.tables().channels());
            this.definition = ScopeDefinition.parse(stored.tables().definition());
            this.mirror = new Mirror(mirrorFolder(context), true);
            closers.push(mirror::close);
            new MirrorRecovery(stream, mirror).run(stored.progress().commit(), notes, this::storeTablesAlone);
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    EventStream stream() {
        return stream;
    }

    Mirror mirror() {
        return mirror;
    }

    StreamProgress progress() {
        return stored.progress();
    }

    /** Returns the number of the open commit. */
    long number() {
        return stored.progress().commit().number() + 1;
    }

    long place() {
        return writer.place();
    }

    ScopeDefinition definition() {
        return definition;
    }

    void define(ScopeDefinition next) {
        tablesChanged |= !next.equals(definition);
        definition = next;
    }

    Map<String, ChannelNote> notes() {
        return Collections.unmodifiableMap(notes);
    }

    /** Null says that the channel is this pipeline's no more. */
    void note(String channel, @Nullable ChannelNote note) {
        notes.compute(channel, (name, earlier) -> note);
        tablesChanged = true;
    }

    EventStream.Sender senderOf(String channel) {
        EventStream.Sender sender =
                writer.to(channel, requireNonNull(notes.get(channel)).partitions());
        return (key, event, isDelete) -> {
            try {
                sender.send(key, event, isDelete);
            } catch (EventStream.ShutOut e) {
                throw explain(e);
            }
        };
    }

    void commit(StreamProgress next) {
        store(next);
        mirror.commit(Json.write(next.commit()));
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    /** Storing the tables counts as no commit, so the mirror is none the more current for it. */
    private void storeTablesAlone() {
        tablesChanged = true;
        store(stored.progress());
    }

    private void store(StreamProgress progress) {
        StreamState next =
                new StreamState(progress, tablesChanged ? new StreamTables(definition, notes) : stored.tables());
        waits.begin();
        try {
            writer.commit(next);
        } catch (EventStream.ShutOut e) {
            throw explain(e);
        } finally {
            waits.end();
        }
        stored = next;
        tablesChanged = false;
    }

    private Path mirrorFolder(SinkContext context) {
        String folder = target.folder();
        return folder != null
                ? Path.of(folder, "mirror")
                : context.spillDirectory()
                        .resolve("penstock-mirror-"
                                + Digest.hex(
                                        List.of(target.settings().endpoint().toString())));
    }

    private StreamState requireCurrent() {
        StreamState found = target.require(stream.stored(), lineage);
        if (found.progress().epoch() > epoch) {
            throw fenced();
        } else if (found.progress().epoch() < epoch) {
            // The next fence finds out how much has been lost.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot write to the target yet: it has gone back to an older state since this job took it over. The job starts again, and finds out what it has lost.");
        }
        return found;
    }

    private PenstockException explain(EventStream.ShutOut failure) {
        Deadline deadline = Deadline.after(SUCCESSOR_WAIT);
        do {
            if (stream.stored()
                    .map(StreamState::progress)
                    .filter(now -> now.lineage().equals(lineage) && now.epoch() <= epoch)
                    .isEmpty()) {
                return fenced();
            }
        } while (deadline.pause());
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot write to the target %s: %s".formatted(target.settings().endpoint(), failure.getMessage()),
                failure);
    }

    private PenstockException fenced() {
        return new PenstockException(
                ErrorCode.FENCED,
                "Cannot write to the target %s: a newer job has taken the pipeline %s over, or it was removed. Leave this one stopped."
                        .formatted(
                                target.settings().endpoint(), target.settings().pipeline()));
    }
}
