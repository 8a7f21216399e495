package io.penstock.functions;

import io.penstock.model.table.RowKey;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.jspecify.annotations.Nullable;

/** The state of a pipeline that has one scope. */
final class SoleHoldings extends Holdings {
    // The name carries the format's version.
    private final ValueStateDescriptor<Long> descriptor =
            new ValueStateDescriptor<>("holdings-v1", LongSerializer.INSTANCE);
    private final KeyedStateBackend<RowKey> backend;
    private final ValueState<Long> state;

    SoleHoldings(KeyedStateBackend<RowKey> backend) throws Exception {
        this.backend = backend;
        this.state = backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    @Override
    @Nullable
    Long read(int scope) throws IOException {
        return state.value();
    }

    @Override
    void write(int scope, @Nullable Long stored) throws IOException {
        if (stored == null) {
            state.clear();
        } else {
            state.update(stored);
        }
    }

    @Override
    List<Integer> holders() throws IOException {
        return state.value() == null ? List.of() : List.of(0);
    }

    @Override
    void sweepNow(Map<Long, Integer> raisedGenerations, Consumer<RowKey> freed) throws IOException {
        Sweep.run(backend, descriptor, Holdings::generationOf, raisedGenerations, freed);
    }
}
