package io.penstock.functions;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.RowKey;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/** Clears the keyed state of truncated tables. It walks the keys of every table. */
final class Sweep {
    private Sweep() {}

    static <T> void run(
            KeyedStateBackend<RowKey> backend,
            ValueStateDescriptor<T> descriptor,
            ToIntFunction<T> generationOf,
            Map<Long, Integer> raisedGenerations,
            Consumer<RowKey> freed)
            throws IOException {
        if (raisedGenerations.isEmpty()) {
            return;
        }
        try {
            backend.applyToAllKeys(
                    VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor, (key, state) -> {
                        Integer generation = raisedGenerations.get(key.table());
                        if (generation != null && generationOf.applyAsInt(state.value()) < generation) {
                            state.clear();
                            freed.accept(key);
                        }
                    });
        } catch (Exception e) {
            throw new IOException("Cannot sweep the keys of a truncated table", e);
        }
    }

    /** It takes the place in the log of the TRUNCATE, which comes just before its marker. */
    static Element.Write delete(RowKey key, Element.Marker marker) {
        return new Element.Write(marker.sequence() - 1, key, Move.OUT, null, null);
    }
}
