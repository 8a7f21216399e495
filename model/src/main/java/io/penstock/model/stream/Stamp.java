package io.penstock.model.stream;

import io.penstock.model.position.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Where a change stands in its scope.
 *
 * @param generation its table's, which each TRUNCATE and each new copy raises
 * @param replayed one of the scope's sinks already holds its transaction
 * @param backedUp a backup is such a sink, and may have been given its row
 * @param behindCopy a copy of its table may have seen its transaction
 * @param copying its table is being copied, so its row may not have been delivered yet
 * @param repaired a repair may have written or deleted its row on the target
 * @param transaction null unless the change may need a read-back
 */
public record Stamp(
        int generation,
        boolean replayed,
        boolean backedUp,
        boolean behindCopy,
        boolean copying,
        boolean repaired,
        @Nullable Transaction transaction) {
    /** The stamp of a change whose transaction is still being read. */
    public static final Stamp PENDING = plain(0, null);

    /** Returns the stamp of a change that no sink has seen, and that is past every copy. */
    public static Stamp plain(int generation, @Nullable Transaction transaction) {
        return new Stamp(generation, false, false, false, false, false, transaction);
    }
}
