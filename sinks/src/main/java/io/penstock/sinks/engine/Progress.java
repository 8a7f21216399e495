package io.penstock.sinks.engine;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The progress row, which a target stores in the same transaction as its data.
 *
 * @param lineage names the run of copy and log that the rows came from
 * @param definition a {@link ScopeDefinition}, as text
 * @param position null until the copy is over
 * @param sourceTime by the source's clock, when the target was last known to be current
 */
public record Progress(
        String lineage,
        String definition,
        long epoch,
        Phase phase,
        @Nullable String position,
        @Nullable String horizon,
        @Nullable Instant sourceTime,
        long copiedRows,
        long movedIn,
        long movedOut,
        long updated) {

    /** The ways on for a pipeline whose target has been cut over. */
    public static final String AFTER_CUTOVER =
            "If the file has other scopes, take this one out of it; else finish with `penstock remove`. To give the cutover up, and lose what the application has written there since, run with --turn-back.";

    /** Whether a start without state can take over and lose nothing. */
    public boolean isBlank() {
        return position == null && copiedRows == 0;
    }

    /** It stays the same for as long as no row is written. */
    public long writes() {
        return copiedRows + movedIn + movedOut + updated;
    }

    public Progress withPhase(Phase other) {
        return new Progress(
                lineage,
                definition,
                epoch,
                other,
                position,
                horizon,
                sourceTime,
                copiedRows,
                movedIn,
                movedOut,
                updated);
    }

    public static PenstockException diverged(String evidence) {
        return new PenstockException(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target: %s. %s".formatted(evidence, PenstockException.START_OVER));
    }

    public static PenstockException cutOver(Endpoint target, String remedy) {
        return new PenstockException(
                ErrorCode.CUT_OVER,
                "Cannot write to the target %s: it has been cut over, and belongs to the application now. %s"
                        .formatted(target, remedy));
    }

    /** The stored row, if it is the one that the lineage's checkpoints speak of. */
    public static Progress require(Optional<Progress> stored, String lineage) {
        Progress progress = stored.orElseThrow(
                () -> diverged("it has no progress row for this pipeline, so it was replaced or cleared"));
        if (!progress.lineage().equals(lineage)) {
            throw diverged("its rows come from another run of this pipeline (%s, not %s)"
                    .formatted(progress.lineage(), lineage));
        }
        return progress;
    }

    /** Refuses to start without state over a target that has been written to. */
    public void requireBlank() {
        if (!isBlank()) {
            throw new PenstockException(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot start afresh: this pipeline has written to the target, but there is no state to resume from."
                            + " Give the --state-dir that it ran with, or on a cluster its savepoint. "
                            + PenstockException.START_OVER);
        }
    }
}
