package io.penstock.model.feedback;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.Serializable;
import java.time.Instant;

/**
 * Tells an older job from a newer one. Each submission has a higher term than all before it, and keeps that through its restarts. An epoch
 * is a term in its high bits and a count of fences in its low ones. So a job that wakes up beside its successor cannot fence that in turn.
 */
public record Term(long number) implements Serializable {
    /** A writer with this term only counts on from the stored epoch, whoever set that. */
    public static final Term ANY = new Term(0);

    /** With terms that are seconds since 1970, this keeps an epoch within the whole numbers that any JSON reader holds exactly. */
    private static final int FENCE_BITS = 21;

    public static Term ofEpoch(long epoch) {
        return new Term(epoch >> FENCE_BITS);
    }

    /** The clock stands in for a destination that cannot be asked now. It need not be right for those that can. */
    public Term next(Instant now) {
        return new Term(Math.max(number + 1, now.getEpochSecond()));
    }

    /** Returns the epoch with which a job of this term takes a destination over. */
    public long epochAfter(long stored, Object destination) {
        requireNotBefore(ofEpoch(stored), destination);
        return Math.max(stored + 1, number << FENCE_BITS);
    }

    /** Refuses to go on if a newer job has taken the destination over. */
    public void requireNotBefore(Term stored, Object destination) {
        if (!equals(ANY) && stored.number > number) {
            throw new PenstockException(
                    ErrorCode.FENCED,
                    "Cannot write to %s: a newer job has taken the pipeline over. Leave this one stopped."
                            .formatted(destination));
        }
    }
}
