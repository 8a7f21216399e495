package io.penstock.sinks.dispatch;

import static java.util.Objects.requireNonNull;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeStart;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.destination.DestinationState;
import io.penstock.sinks.destination.LogRules;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One scope's open destinations. It lasts until something fails, and is used by one thread at a time. */
final class ScopeWriter implements AutoCloseable {
    private final Map<String, LogRules> logs = new LinkedHashMap<>();
    private @Nullable ScopeStart start;
    private String notes = "";
    private @Nullable Scope plans;
    private boolean inKeylessChunk;

    /** The writer does not connect yet. */
    ScopeWriter(List<Destination> destinations, Position.Format positions, SinkContext context, SyncPoint from) {
        destinations.forEach(destination -> logs.put(
                destination.kind(),
                new LogRules(
                        destination,
                        positions,
                        context,
                        from.destinations().getOrDefault(destination.kind(), DestinationState.BLANK))));
    }

    boolean isStarted() {
        return start != null;
    }

    /** Returns whether every destination stands exactly where it did at the sync. */
    boolean connect(ScopeStart fenced) {
        boolean unmoved = true;
        for (LogRules log : logs.values()) {
            unmoved &= log.connect(fenced);
        }
        return unmoved;
    }

    boolean isWithin(Position reach) {
        return logs.values().stream().allMatch(log -> reach.contains(log.position()));
    }

    /** This is called after {@link #connect}. */
    void start(ScopeStart fenced) {
        logs.values().forEach(log -> log.start(fenced));
        start = fenced;
        notes = fenced.point().notes();
        plans = fenced.plans();
    }

    void accept(Element element) {
        if (element instanceof Element.Note note) {
            requireNonNull(logs.get(note.destination())).sink().noteCopy(note.content());
            return;
        }
        if (element instanceof Element.Commit commit) {
            notes = Objects.requireNonNullElse(commit.notes(), notes);
        } else if (element instanceof Element.Schema schema) {
            plans = schema.plans();
        } else if (element instanceof Element.CopyStart copies) {
            plans = copies.plans();
            notes = copies.notes();
        } else if (element instanceof Element.Copied row) {
            inKeylessChunk |= row.key().sizeBytes() == 0;
        }
        for (LogRules log : logs.values()) {
            log.accept(element);
        }
    }

    /** Returns whether it has had rows since its last sync that would be stored twice if they were given again. */
    boolean cannotRepeat() {
        return inKeylessChunk;
    }

    boolean isPastHorizon() {
        return start != null && logs.values().stream().allMatch(LogRules::isPastHorizon);
    }

    boolean isMerging() {
        return logs.values().stream().anyMatch(log -> log.sink().isMerging());
    }

    /** Does as {@link LogSink#idle} does, for every destination. */
    long idle() {
        return logs.values().stream()
                .mapToLong(log -> log.sink().idle())
                .filter(millis -> millis != LogSink.NO_MORE_WORK)
                .min()
                .orElse(LogSink.NO_MORE_WORK);
    }

    void publish() {
        logs.values().forEach(log -> log.sink().publish());
    }

    void flush() {
        logs.values().forEach(log -> log.sink().flush());
    }

    /** @param position where the stream stands; null if it has not moved since the start */
    SyncPoint sync(@Nullable Position position, @Nullable String savepoint) {
        Map<String, DestinationState> states = new TreeMap<>();
        logs.forEach((kind, log) -> states.put(kind, log.checkpoint(savepoint)));
        inKeylessChunk = false;
        return new SyncPoint(
                start == null
                        ? null
                        : start.at(new ScopeStart.Point(
                                position == null ? start.position() : position.text(),
                                notes,
                                requireNonNull(plans),
                                false,
                                logs.values().stream().anyMatch(LogRules::isHeld))),
                states);
    }

    long repairsMarked() {
        return logs.values().stream()
                .mapToLong(log -> log.sink().repairsMarked())
                .sum();
    }

    /** Any thread may call this. */
    Stream<Long> gauge(String name) {
        return logs.values().stream().map(log -> log.sink().gauges().get(name)).filter(Objects::nonNull);
    }

    @Override
    public void close() {
        logs.values().forEach(LogRules::close);
    }
}
