package io.penstock.sinks.destination;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.Counts;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeStart;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the log to one destination, by the rules that all of them share:
 *
 * <ol>
 *   <li>One that is ahead of the stream skips the transactions that it has.
 *   <li>One that is behind the stream, or behind what the checkpoint saw, is refused.
 *   <li>Its position is always what it had, plus each transaction; and every read of the source raises its horizon.
 *   <li>It skips the linker's releases that it has, by their numbers, and is not live while the linker holds its scope.
 * </ol>
 */
public final class LogRules implements AutoCloseable {
    private static final byte[] NO_MARK = new byte[0];

    private final Destination destination;
    private final Position.Format positions;
    private final DestinationState seen;
    private final LogSink sink;
    private @Nullable SinkPosition standing;
    private @Nullable Transaction open;
    private boolean skipping;
    private boolean held;
    private long lastRelease;
    // This is null once the stream has come to the sink. Until then, it says nothing of whether the sink's own position
    // is held.
    private @Nullable Position streamBehind;

    public LogRules(Destination destination, Position.Format positions, SinkContext context, DestinationState seen) {
        this.destination = destination;
        this.positions = positions;
        this.seen = seen;
        this.sink = destination.openLog(context, seen.own());
    }

    /** Returns the sink itself, for the calls that no rule bears on. */
    public LogSink sink() {
        return sink;
    }

    /** Returns whether the destination stands exactly where the checkpoint saw it. */
    public boolean connect(ScopeStart start) {
        LogSink.Stored stored = sink.connect(start);
        Position from = positions.parse(Objects.requireNonNullElse(start.seededAt(), start.position()));
        Position horizon = positions.parse(start.horizon());
        String storedHorizon = stored.horizon();
        lastRelease = start.afresh() ? 0 : stored.release();
        if (start.afresh()) {
            standing = new SinkPosition(positions, from, horizon);
            return true;
        }
        Position position =
                Optional.ofNullable(stored.position()).map(positions::parse).orElse(null);
        // A start afresh can have put it back since the checkpoint. That loses nothing, because every table is then
        // awaited.
        String wanted = start.plans().tables().isEmpty() && position != null ? null : seen.position();

        if (stored.copiedRows() < seen.copiedRows()
                || (position == null
                        ? wanted != null
                        : !contains(position, wanted) || !contains(position, start.position()))) {
            throw destination.diverged(
                    "it is at %s with %s copied, behind the checkpoint's %s with %s, so it was restored from an older copy"
                            .formatted(
                                    Objects.toString(stored.position(), "the start"),
                                            Counts.of(stored.copiedRows(), "row"),
                                    Objects.toString(wanted, start.position()), Counts.of(seen.copiedRows(), "row")));
        }
        standing = new SinkPosition(
                positions,
                position == null ? from : position,
                storedHorizon == null ? horizon : positions.parse(storedHorizon).union(horizon));
        return Objects.equals(stored.position(), seen.position());
    }

    public Position position() {
        return standing().position();
    }

    public boolean isPastHorizon() {
        return standing().isPastHorizon();
    }

    /** Returns whether the linker holds the scope, as far as the stream has come. */
    public boolean isHeld() {
        return held;
    }

    /** This is called after {@link #connect}. */
    public void start(ScopeStart start) {
        held = start.point().held();
        Position stream = positions.parse(start.position());
        streamBehind = start.plans().families().isEmpty() || stream.contains(position()) ? null : stream;
        standing().hold(held || streamBehind != null);
        sink.start(start, standing());
    }

    public void accept(Element element) {
        switch (element.kind()) {
            case BEGIN -> {
                open = ((Element.Begin) element).transaction();
                skipping = position().contains(open);
                if (!skipping) {
                    sink.begin(open);
                }
            }
            case WRITE -> write((Element.Write) element);
            case TRUNCATE -> {
                if (!skipping) {
                    sink.truncate(((Element.Truncate) element).table());
                }
            }
            case HORIZON -> raiseHorizon(((Element.Horizon) element).position());
            case COMMIT -> {
                Transaction transaction = requireNonNull(open);
                commit(transaction, stream -> stream.plus(transaction), ((Element.Commit) element).notes());
            }
            case LINKING -> follow((Element.Linking) element);
            case ADVANCE -> {
                Element.Advance advance = (Element.Advance) element;
                commit(
                        new Transaction(NO_MARK, advance.currentAsOfMillis(), 0, 0),
                        stream -> stream.union(positions.parse(advance.position())),
                        null);
            }
            case SCHEMA -> sink.follow(((Element.Schema) element).plans());
            case COPY_START -> sink.startCopies((Element.CopyStart) element);
            case COPIED -> sink.copy((Element.Copied) element);
            case CHUNK_END -> {
                standing().raiseForChunk(((Element.ChunkEnd) element).horizon());
                sink.endChunk((Element.ChunkEnd) element);
            }
            case CHANGE, DEPARTURE, ARCHIVED_KEY, RESUME, MARKER, NOTE, LINKED_CHANGE, STRUCTURE ->
                throw element.misplaced();
        }
    }

    public DestinationState checkpoint(@Nullable String savepoint) {
        if (open != null) {
            throw new IllegalStateException("A checkpoint fell inside a transaction; it must be aligned");
        }
        byte[] own = sink.checkpoint(savepoint);
        return new DestinationState(
                Math.max(seen.copiedRows(), sink.copiedRows()),
                standing == null ? seen.position() : position().text(),
                standing == null ? seen.repairsMarked() : sink.repairsMarked(),
                own);
    }

    @Override
    public void close() {
        sink.close();
    }

    private void write(Element.Write write) {
        if (!skipping) {
            String horizon = write.horizon();
            if (horizon != null) {
                raiseHorizon(horizon);
            }
            sink.write(write);
        }
    }

    private void raiseHorizon(String horizon) {
        standing().raiseHorizon(horizon);
        if (open != null && !skipping) {
            sink.noteReadBack();
        }
    }

    private void follow(Element.Linking linking) {
        switch (linking.step()) {
            case HOLD -> {
                held = true;
                standing().hold(true);
                sink.noteHold();
            }
            case RELEASE, RELEASE_COPY -> {
                skipping = open != null ? skipping : linking.number() <= lastRelease || streamBehind != null;
                lastRelease = Math.max(lastRelease, linking.number());
                // A release that the sink has still ends the hold, which the sink must get to store.
                if (open != null ? !skipping : streamBehind == null) {
                    sink.beginRelease(lastRelease, linking.step() == Element.Linking.Step.RELEASE_COPY);
                }
            }
            case PAUSE, SETTLE -> {
                held = linking.step() == Element.Linking.Step.PAUSE;
                skipping = false;
                if (streamBehind == null) {
                    standing().hold(held);
                    sink.endRelease();
                }
            }
            case COVERED -> sink.forgetReleases(linking.number());
            case REPAIRED -> throw linking.misplaced();
        }
    }

    private void commit(Transaction transaction, UnaryOperator<Position> step, @Nullable String notes) {
        Position before = position();
        boolean passedHorizon = !skipping && standing().advanceTo(step.apply(before));
        if (streamBehind != null) {
            Position stream = step.apply(streamBehind);
            streamBehind = stream.contains(position()) ? null : stream;
            passedHorizon |= standing().hold(held || streamBehind != null);
        }
        LogSink.Commit commit = new LogSink.Commit(transaction, before, skipping, passedHorizon, notes);
        open = null;
        skipping = false;
        sink.commit(commit);
    }

    private boolean contains(Position position, @Nullable String other) {
        return other == null || position.contains(positions.parse(other));
    }

    private SinkPosition standing() {
        return requireNonNull(standing);
    }
}
