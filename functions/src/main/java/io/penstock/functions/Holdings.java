package io.penstock.functions;

import io.penstock.model.table.RowKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keyed state. A key that is not held has none. For a scope that holds it there is one number: its generation, doubled,
 * plus one if unsure; or, if only its target is unsure, that number inverted bit by bit.
 */
abstract class Holdings {
    /** A sweep reads every key, so it gets at most one part in this many of the time. */
    private static final int SWEEP_SHARE = 20;

    private final Map<Long, Integer> generations = new HashMap<>();
    private long nextSweepNanos = System.nanoTime();

    /** For the current key; null if it is not held. */
    abstract @Nullable Long read(int scope) throws IOException;

    abstract void write(int scope, @Nullable Long stored) throws IOException;

    /** The scopes that have anything for the current key. */
    abstract List<Integer> holders() throws IOException;

    /** Frees the keys that are older than their tables' generations, and tells of each. */
    abstract void sweepNow(Map<Long, Integer> raisedGenerations, Consumer<RowKey> freed) throws IOException;

    /** State of an older generation means not held. */
    final Holding get(int scope, int generation) throws IOException {
        Long stored = read(scope);
        if (stored == null || generationOf(stored) < generation) {
            return Holding.NOT_HELD;
        }
        return stored < 0 ? Holding.UNSURE_IN_TARGET : stored % 2 == 0 ? Holding.HELD : Holding.UNSURE;
    }

    final void set(int scope, Holding holding, int generation) throws IOException {
        long number = 2L * generation + (holding.isUnsure() ? 1 : 0);
        write(scope, holding == Holding.NOT_HELD ? null : holding == Holding.UNSURE_IN_TARGET ? ~number : number);
    }

    /** For sinks that empty a table themselves. Nothing is wrong while its keys wait, so the sweep can be put off. */
    final void sweep(Map<Long, Integer> raisedGenerations) throws IOException {
        generations.putAll(raisedGenerations);
        long startNanos = System.nanoTime();
        if (generations.isEmpty() || startNanos - nextSweepNanos < 0) {
            return;
        }
        sweepNow(generations, key -> {});
        generations.clear();
        nextSweepNanos = startNanos + (System.nanoTime() - startNanos) * SWEEP_SHARE;
    }

    static int generationOf(long stored) {
        return (int) (Math.max(stored, ~stored) / 2);
    }
}
