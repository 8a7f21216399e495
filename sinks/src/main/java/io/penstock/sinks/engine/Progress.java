package io.penstock.sinks.engine;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.position.Phase;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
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
            "If the file has other scopes, take this one out of it; else finish with `penstock remove FILE`. To give the cutover up, and lose what the application has written there since, use `penstock run FILE --turn-back`.";

    /** Returns whether a start without state can take over and lose nothing. */
    public boolean isBlank() {
        return position == null && copiedRows == 0;
    }

    /** Returns a count that stays the same for as long as no row is written. */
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

    /** Refuses a target that is not, as a whole, as the job left it. */
    public static PenstockException diverged(String evidence) {
        return new PenstockException(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target: %s. If the target's URL has been changed, point it back at the former target, and run again. %s"
                        .formatted(evidence, PenstockException.START_OVER));
    }

    /** Refuses an update that brings only some columns, for a row that the target no longer has. */
    public static PenstockException missingRow(TablePlan table, RowKey key) {
        return new PenstockException(
                ErrorCode.TARGET_DIVERGED,
                "Cannot write to the target: the row %s of %s was updated at the source, but someone has deleted it here. Copy just that table again with `penstock run FILE --recopy %s`."
                        .formatted(RowNames.ofStored(table, key), table.name(), Shell.word(table.name())));
    }

    public static PenstockException cutOver(Endpoint target, String remedy) {
        return new PenstockException(
                ErrorCode.CUT_OVER,
                "Cannot write to the target %s: it has been cut over, and belongs to the application now. %s"
                        .formatted(target, remedy));
    }

    /** Returns the stored row, if it is the one that the lineage's checkpoints speak of. */
    public static Progress require(Optional<Progress> stored, String lineage) {
        Progress progress = stored.orElseThrow(() ->
                diverged("it has no record of this pipeline's progress, so it is another target, or it was cleared"));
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
                    "Cannot start: this pipeline has written to the target, but there is no state to resume from."
                            + " Give the --state-dir that it ran with, or on a cluster its savepoint. "
                            + PenstockException.START_OVER);
        }
    }
}
