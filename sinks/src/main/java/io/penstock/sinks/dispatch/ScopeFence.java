package io.penstock.sinks.dispatch;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.ScopeStart;
import io.penstock.sinks.destination.Destination;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens a scope's destinations at a sync point. The source fences them at a job's start. After that, or if it could not, they are fenced here: a writer of ours that
 * was given up may still be about to commit.
 */
final class ScopeFence {
    /** What opening the destinations has found. */
    enum Outcome {
        STARTED,
        /** The destinations hold something that the stream does not go on from. */
        NEEDS_COPY,
        /** The destinations may have gone on in a run before this one, and only the source can tell whether its log is the one that they read. */
        NEEDS_RESTART
    }

    private final SinkConfig.ScopeSinks scope;
    private final Position.Format positions;
    private boolean hasOpened;
    private boolean knownToSource;
    private volatile boolean distrusted;
    // This is the highest epoch that can be of this job's own making, and is negative while the job has set none.
    private long ownEpoch = -1;
    // This position contains all that the destinations had when the job started, and all that they have been given
    // since.
    private @Nullable Position reach;

    ScopeFence(SinkConfig.ScopeSinks scope, Position.Format positions) {
        this.scope = scope;
        this.positions = positions;
    }

    /** Notes that the source's fence is too old to go by, since anything can be done to a scope that is paused. Any thread may call this. */
    void distrust() {
        distrusted = true;
    }

    void noteGiven(Position position) {
        reach = reach == null ? position : reach.union(position);
    }

    /** Throws if a destination is away, or a newer job has taken it. */
    void probe() {
        for (Destination destination : scope.destinations()) {
            if (destination.epoch() > ownEpoch && ownEpoch >= 0) {
                throw new PenstockException(
                        ErrorCode.FENCED,
                        "Cannot write to the %s of %s: a newer job has taken it over, or it was cut over. Leave this one stopped."
                                .formatted(destination.kind(), scope.name()));
            }
        }
    }

    Outcome start(ScopeWriter writer, ScopeStart start) {
        SinkProgress.Fence given = start.fence();
        boolean first = !hasOpened;
        if (first) {
            hasOpened = true;
            knownToSource = given != null;
            ownEpoch = given == null ? -1 : given.epoch();
            Stream.concat(
                            Stream.of(start.position(), start.seededAt(), given == null ? start.head() : null),
                            given == null || start.afresh() ? Stream.empty() : given.positions().stream())
                    .filter(Objects::nonNull)
                    .map(positions::parse)
                    .forEach(this::noteGiven);
        }
        boolean fencesHere = !first || given == null || distrusted;
        ScopeStart fenced = fencesHere ? start.fenced(fence(start)) : start;
        if (fencesHere && !start.afresh() && !holdsSameCopies(fenced)) {
            return Outcome.NEEDS_COPY;
        }
        boolean unmoved = writer.connect(fenced);
        if (fencesHere && !start.afresh() && !writer.isWithin(requireNonNull(reach))) {
            return Outcome.NEEDS_COPY;
        }
        if (!knownToSource && !unmoved) {
            return Outcome.NEEDS_RESTART;
        }
        knownToSource = true;
        writer.start(fenced);
        return Outcome.STARTED;
    }

    private SinkProgress.Fence fence(ScopeStart start) {
        probe();
        SinkProgress sinks = scope.progress();
        if (start.afresh()) {
            sinks.join(start.lineage());
        }
        // The fence can take effect although its answer is lost.
        ownEpoch += ownEpoch >= 0 ? 1 : 0;
        SinkProgress.Fence fence = sinks.fence(start.lineage());
        ownEpoch = fence.epoch();
        return fence;
    }

    private static boolean holdsSameCopies(ScopeStart start) {
        ScopeDefinition ours = ScopeDefinition.of(start.plans());
        return requireNonNull(start.fence()).definitions().stream()
                .allMatch(
                        theirs -> ours.agreedWith(ScopeDefinition.parse(theirs)).equals(ours));
    }
}
