package io.penstock.functions;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.row.RowKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.jspecify.annotations.Nullable;

/** One of an operator's keyed states, as the scope function uses it. */
final class FlinkKeyedStore implements KeyedStore {
    private final KeyedStateBackend<RowKey> backend;
    private final String name;
    private final ValueState<byte[]> state;

    /** The name carries the version of the values' format. */
    FlinkKeyedStore(KeyedStateBackend<RowKey> backend, String name) throws Exception {
        this.backend = backend;
        this.name = name;
        this.state = backend.getPartitionedState(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public byte @Nullable [] get(RowKey key) {
        try {
            return at(key).value();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void put(RowKey key, byte @Nullable [] value) {
        try {
            if (value == null) {
                at(key).clear();
            } else {
                at(key).update(value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** RocksDB's iterator is a snapshot, and the heap's is not. */
    @Override
    public Stream<RowKey> keys() {
        Stream<RowKey> keys = backend.getKeys(name, VoidNamespace.INSTANCE);
        return backend instanceof HeapKeyedStateBackend ? keys.toList().stream() : keys;
    }

    private ValueState<byte[]> at(RowKey key) {
        if (!key.equals(backend.getCurrentKey())) {
            backend.setCurrentKey(key);
        }
        return state;
    }
}
