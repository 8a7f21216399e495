package io.penstock.functions;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.row.RowKey;
import java.io.Serializable;
import org.apache.flink.runtime.state.KeyedStateBackend;

/** Moves whatever keyed state an earlier release stored into today's, before the scope function takes its first element. */
@FunctionalInterface
public interface StateUpgrade extends Serializable {
    void run(KeyedStateBackend<RowKey> backend, KeyedStore index) throws Exception;
}
