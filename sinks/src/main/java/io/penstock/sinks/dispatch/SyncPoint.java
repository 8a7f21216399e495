package io.penstock.sinks.dispatch;

import io.penstock.model.stream.ScopeStart;
import io.penstock.sinks.destination.DestinationState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A place in a scope's stream up to which its destinations have stored everything. They can be opened there again, as after a crash.
 *
 * @param start null before the log begins
 * @param destinations by their kinds
 */
record SyncPoint(@Nullable ScopeStart start, Map<String, DestinationState> destinations) {
    long repairsMarked() {
        return destinations.values().stream()
                .mapToLong(DestinationState::repairsMarked)
                .sum();
    }
}
