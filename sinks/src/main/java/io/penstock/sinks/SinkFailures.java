package io.penstock.sinks;

import io.penstock.model.PenstockException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Failures as Flink must see them. */
public final class SinkFailures {
    private SinkFailures() {}

    /** Only a failure that may pass is left to the restart strategy. */
    public static RuntimeException forFlink(PenstockException failure) {
        return failure.code().retryable() ? failure : new SuppressRestartsException(failure);
    }
}
