package io.penstock.job.migration;

import io.penstock.functions.StateUpgrade;
import io.penstock.functions.scope.HolderIndex;
import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeId;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/** The first release kept a bare number for each key where there was one scope. Each becomes an entry of the unnamed scope. */
public final class FirstReleaseKeys implements StateUpgrade {
    private static final long serialVersionUID = 1;
    private static final String NAME = "holdings-v1";

    @Override
    public void run(KeyedStateBackend<RowKey> backend, KeyedStore index) throws Exception {
        // Asking for the state would add it to every checkpoint, and asking for its keys does not.
        try (Stream<RowKey> keys = backend.getKeys(NAME, VoidNamespace.INSTANCE)) {
            if (!keys.iterator().hasNext()) {
                return;
            }
        }
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                new ValueStateDescriptor<>(NAME, LongSerializer.INSTANCE),
                (key, number) -> {
                    index.put(key, HolderIndex.entry(ScopeId.UNNAMED, number.value()));
                    number.clear();
                });
    }
}
