package io.penstock.backup.chain;

import io.penstock.backup.ObjectNames;
import io.penstock.backup.RestorePoint;
import java.time.Instant;

/**
 * Which restore point is wanted: the last one that is no later than any of the limits.
 *
 * @param commit the number of the last commit that counts in that window
 */
public record Goal(long window, long commit, long millis) {
    public static final Goal NEWEST = new Goal(Long.MAX_VALUE, Long.MAX_VALUE);

    public Goal(long window, long millis) {
        this(window, Long.MAX_VALUE, millis);
    }

    public static Goal before(long window, long commit) {
        return new Goal(window, commit - 1, Long.MAX_VALUE);
    }

    public static Goal window(long number) {
        return new Goal(number, Long.MAX_VALUE);
    }

    public static Goal time(Instant time) {
        return new Goal(Long.MAX_VALUE, time.toEpochMilli());
    }

    boolean isTime() {
        return millis != Long.MAX_VALUE;
    }

    boolean isWindow() {
        return window != Long.MAX_VALUE;
    }

    boolean isCommit() {
        return commit != Long.MAX_VALUE;
    }

    boolean admits(RestorePoint point) {
        return point.millis() <= millis && (point.window() < window || point.commit() <= commit);
    }

    /** A compaction stands for the very end of its window. */
    boolean canStartFrom(ObjectNames.Owner base) {
        return base.window() < window || (base.window() == window && !(base.compacted() && isCommit()));
    }

    /** Words the goal for people. */
    String describe() {
        if (isCommit()) {
            return "before commit %d.%d".formatted(window, commit + 1);
        }
        return isTime() ? Instant.ofEpochMilli(millis).toString() : isWindow() ? "window " + window : "its end";
    }
}
