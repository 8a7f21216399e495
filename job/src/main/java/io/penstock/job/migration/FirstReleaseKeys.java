package io.penstock.job.migration;

import io.penstock.functions.StateUpgrade;
import io.penstock.functions.scope.HolderIndex;
import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeId;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/**
 * The first release stored each key by itself: with its holders' entries where there were several scopes, and otherwise with a bare number,
 * which becomes an entry of the unnamed scope.
 */
public final class FirstReleaseKeys implements StateUpgrade {
    private static final long serialVersionUID = 1;

    @Override
    public void run(KeyedStateBackend<RowKey> backend, KeyedStore index) throws Exception {
        move(
                backend,
                new ValueStateDescriptor<>("holdings-v1", LongSerializer.INSTANCE),
                (key, number) -> index.put(key, HolderIndex.entry(ScopeId.UNNAMED, number)));
        move(
                backend,
                new ValueStateDescriptor<>("shared-holdings-v1", BytePrimitiveArraySerializer.INSTANCE),
                index::put);
    }

    private static <T> void move(
            KeyedStateBackend<RowKey> backend, ValueStateDescriptor<T> former, BiConsumer<RowKey, T> taker)
            throws Exception {
        // Asking for the state would add it to every checkpoint, and asking for its keys does not.
        try (Stream<RowKey> keys = backend.getKeys(former.getName(), VoidNamespace.INSTANCE)) {
            if (!keys.iterator().hasNext()) {
                return;
            }
        }
        backend.applyToAllKeys(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, former, (key, state) -> {
            T value = state.value();
            // The taker may change the backend's current key.
            state.clear();
            taker.accept(key, value);
        });
    }
}
