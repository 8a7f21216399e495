package io.penstock.sinks.dispatch;

import io.penstock.model.position.Position;
import io.penstock.model.stream.Element;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a scope's elements, which are handed to its worker together.
 *
 * @param position of the last whole transaction in or before it; null before the log begins
 * @param atBoundary whether it ends between two transactions, and outside a chunk
 * @param savepoint the path of the one that its sync is for
 */
record Block(
        long number,
        List<Element> elements,
        long heapBytes,
        @Nullable Position position,
        boolean atBoundary,
        Then then,
        @Nullable String savepoint) {
    /** What the worker does after the elements. */
    enum Then {
        NOTHING,
        /** Commits, unless more is at hand. */
        COMMIT,
        /** Frees the memory that the sinks' rows take. */
        FLUSH,
        /** Has everything stored, so that it is never needed again. */
        SYNC,
        /** Syncs, once readers can see it all. That is for a scope which may not be written again. */
        PUBLISH
    }

    Block withElements(List<Element> others, long theirHeapBytes) {
        return new Block(number, others, theirHeapBytes, position, atBoundary, then, savepoint);
    }
}
