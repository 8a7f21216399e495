package io.penstock.sources.split;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Failures as Flink must see them. */
public final class Failures {
    private Failures() {}

    /** Only a failure that may pass is left to the restart strategy; any other fails the job once. */
    public static RuntimeException forFlink(Throwable failure) {
        Optional<PenstockException> known = PenstockException.findIn(failure);
        if (known.isPresent()) {
            return known.get().code().retryable() ? known.get() : new SuppressRestartsException(known.get());
        }
        return new SuppressRestartsException(failure);
    }

    public static RuntimeException unknownVersion(String what, int version) {
        return forFlink(new PenstockException(
                ErrorCode.UNREADABLE_STATE,
                "Cannot read %s from the checkpoint: it has version %d. Use the release that wrote it."
                        .formatted(what, version)));
    }
}
