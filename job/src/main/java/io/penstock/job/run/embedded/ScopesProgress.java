package io.penstock.job.run.embedded;

import io.penstock.job.plan.Preflight;
import io.penstock.model.Deadline;
import io.penstock.model.Phase;
import io.penstock.model.Position;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The progress of several scopes as one: that of the furthest behind, with the counts of all. Its epoch says how often all of
 * them have been fenced since the start.
 */
final class ScopesProgress implements ProgressReader {
    /** With more scopes it has one connection at a time, and asks them in turn. */
    private static final int MAX_OPEN = 8;

    private static final Duration ROUND = Duration.ofMillis(200);

    private final List<Preflight.Part> parts;
    private final Position.Format positions;
    private final boolean eager;
    private final Map<Integer, ProgressReader> open = new HashMap<>();
    private final Map<Integer, Progress> seen = new HashMap<>();
    private final Map<Integer, BuildStatus> building = new TreeMap<>();
    private int next;

    /** Unless it is eager, it asks only one of many at a time, since each costs a connection. */
    ScopesProgress(List<Preflight.Part> parts, Position.Format positions, boolean eager) {
        this.parts = parts;
        this.positions = positions;
        this.eager = eager;
    }

    @Override
    public Optional<Progress> progress() {
        Deadline round = Deadline.after(eager || parts.size() <= MAX_OPEN ? ROUND : Duration.ZERO);
        int left = parts.size();
        do {
            ask(next);
            next = (next + 1) % parts.size();
        } while (--left > 0 && !round.hasPassed());
        return merged();
    }

    @Override
    public BuildStatus building() {
        return new BuildStatus(
                building.values().stream()
                        .flatMap(status -> status.pending().stream())
                        .toList(),
                building.values().stream()
                        .filter(status -> !status.isDone())
                        .findFirst()
                        .map(BuildStatus::obstacle)
                        .orElse(null),
                building.values().stream()
                        .flatMap(status -> status.leftOut().stream())
                        .distinct()
                        .toList());
    }

    @Override
    public void close() {
        open.values().forEach(ProgressReader::close);
        open.clear();
    }

    private void ask(int place) {
        ProgressReader reader =
                open.computeIfAbsent(place, first -> parts.get(place).block().openProgress());
        reader.progress().ifPresent(progress -> {
            // What an earlier job left is no news of this one.
            long epoch = progress.epoch() - parts.get(place).epochBefore();
            Phase phase = epoch > 0 || progress.phase() != Phase.LIVE ? progress.phase() : Phase.CATCHING_UP;
            if (phase == Phase.LIVE) {
                building.put(place, reader.building());
            }
            seen.put(
                    place,
                    new Progress(
                            progress.lineage(),
                            progress.definition(),
                            epoch,
                            phase,
                            progress.position(),
                            progress.horizon(),
                            progress.sourceTime(),
                            progress.copiedRows(),
                            progress.movedIn(),
                            progress.movedOut(),
                            progress.updated()));
        });
        if (parts.size() > MAX_OPEN) {
            close();
        }
    }

    private Optional<Progress> merged() {
        return seen.size() < parts.size()
                ? Optional.empty()
                : seen.values().stream().reduce(this::merge);
    }

    private Progress merge(Progress one, Progress other) {
        String position = one.position();
        String otherPosition = other.position();
        Progress behind = position != null
                        && (otherPosition == null || positions.parse(position).contains(positions.parse(otherPosition)))
                ? other
                : one;

        Progress least = one.phase().compareTo(other.phase()) <= 0 ? one : other;
        // They advance together, so an older time says only that it was asked longer ago.
        return new Progress(
                one.lineage(),
                least.definition(),
                Math.min(one.epoch(), other.epoch()),
                least.phase(),
                behind.position(),
                behind.horizon(),
                Stream.of(one.sourceTime(), other.sourceTime())
                        .filter(Objects::nonNull)
                        .max(Comparator.naturalOrder())
                        .orElse(null),
                one.copiedRows() + other.copiedRows(),
                one.movedIn() + other.movedIn(),
                one.movedOut() + other.movedOut(),
                one.updated() + other.updated());
    }
}
