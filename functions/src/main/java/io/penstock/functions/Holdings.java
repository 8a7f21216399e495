package io.penstock.functions;

import io.penstock.model.table.RowKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/** The keyed state. A key that is not held has none; for any other it is one number: its generation, doubled, plus one if unsure. */
final class Holdings {
    /** A sweep reads every key, so it gets at most one part in this many of the time. */
    private static final int SWEEP_SHARE = 20;

    // The name carries the format's version.
    private final ValueStateDescriptor<Long> descriptor =
            new ValueStateDescriptor<>("holdings-v1", LongSerializer.INSTANCE);
    private final KeyedStateBackend<RowKey> backend;
    private final ValueState<Long> state;
    private final Map<Long, Integer> generations = new HashMap<>();
    private boolean sweepDue;
    private long nextSweepNanos = System.nanoTime();

    Holdings(KeyedStateBackend<RowKey> backend) throws Exception {
        this.backend = backend;
        this.state = backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    /** For the current key. State of an older generation means not held. */
    Holding get(int generation) throws IOException {
        Long stored = state.value();
        if (stored == null || stored / 2 < generation) {
            return Holding.NOT_HELD;
        }
        return stored % 2 == 0 ? Holding.HELD : Holding.UNSURE;
    }

    void set(Holding holding, int generation) throws IOException {
        if (holding == Holding.NOT_HELD) {
            state.clear();
        } else {
            state.update(2L * generation + (holding == Holding.UNSURE ? 1 : 0));
        }
    }

    /** Frees the keys that are older than their tables' generations, and tells of each. */
    void sweepNow(Map<Long, Integer> raisedGenerations, Consumer<RowKey> freed) throws IOException {
        Sweep.run(backend, descriptor, stored -> (int) (stored / 2), raisedGenerations, freed);
    }

    /** For sinks that empty a table themselves. Nothing is wrong while its keys wait, so the sweep can be put off. */
    void sweep(Map<Long, Integer> raisedGenerations) throws IOException {
        generations.putAll(raisedGenerations);
        sweepDue |= !raisedGenerations.isEmpty();
        long startNanos = System.nanoTime();
        if (!sweepDue || startNanos - nextSweepNanos < 0) {
            return;
        }
        sweepNow(generations, key -> {});
        generations.clear();
        sweepDue = false;
        nextSweepNanos = startNanos + (System.nanoTime() - startNanos) * SWEEP_SHARE;
    }
}
