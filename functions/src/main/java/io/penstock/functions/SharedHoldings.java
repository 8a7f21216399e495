package io.penstock.functions;

import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.jspecify.annotations.Nullable;

/** The state of several scopes. One read tells which of them hold a key, however many there are. */
final class SharedHoldings extends Holdings {
    // The name carries the format's version: for each holder, the scope's id and its number, in eight bytes each.
    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("shared-holdings-v1", BytePrimitiveArraySerializer.INSTANCE);
    private final KeyedStateBackend<RowKey> backend;
    private final ValueState<byte[]> state;
    private final List<Long> ids;
    private final Map<Long, Integer> places = new HashMap<>();

    // A change is often followed by another of the same key, for another scope.
    private final Map<Long, Long> cached = new LinkedHashMap<>();
    private @Nullable RowKey cachedKey;

    SharedHoldings(KeyedStateBackend<RowKey> backend, List<Scope> scopes) throws Exception {
        this.backend = backend;
        this.state = backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
        this.ids = scopes.stream().map(Scope::id).toList();
        ids.forEach(id -> places.put(id, places.size()));
    }

    @Override
    @Nullable
    Long read(int scope) throws IOException {
        return current().get(ids.get(scope));
    }

    @Override
    void write(int scope, @Nullable Long stored) throws IOException {
        current().compute(ids.get(scope), (id, before) -> stored);
        store();
    }

    @Override
    List<Integer> holders() throws IOException {
        return current().keySet().stream()
                .filter(places::containsKey)
                .map(places::get)
                .toList();
    }

    @Override
    void sweepNow(Map<Long, Integer> raisedGenerations, Consumer<RowKey> freed) throws IOException {
        try {
            backend.applyToAllKeys(
                    VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor, (key, unused) -> {
                        if (current()
                                .entrySet()
                                .removeIf(holder -> generationOf(holder.getValue())
                                        < raisedGenerations.getOrDefault(holder.getKey() ^ key.table(), 0))) {
                            store();
                            freed.accept(key);
                        }
                    });
        } catch (Exception e) {
            throw new IOException("Cannot sweep the keys of a truncated table", e);
        }
    }

    private Map<Long, Long> current() throws IOException {
        if (!backend.getCurrentKey().equals(cachedKey)) {
            cachedKey = backend.getCurrentKey();
            cached.clear();
            ByteBuffer bytes = ByteBuffer.wrap(Objects.requireNonNullElse(state.value(), new byte[0]));
            while (bytes.hasRemaining()) {
                cached.put(bytes.getLong(), bytes.getLong());
            }
        }
        return cached;
    }

    private void store() throws IOException {
        if (cached.isEmpty()) {
            state.clear();
            return;
        }
        ByteBuffer bytes = ByteBuffer.wrap(new byte[2 * Long.BYTES * cached.size()]);
        cached.forEach((id, stored) -> bytes.putLong(id).putLong(stored));
        state.update(bytes.array());
    }
}
