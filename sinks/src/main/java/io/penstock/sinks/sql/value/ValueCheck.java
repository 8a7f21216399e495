package io.penstock.sinks.sql.value;

import io.penstock.sinks.engine.Unfit;
import org.jspecify.annotations.Nullable;

/** Finds the values of a column that the target would reject, or store as something else. */
public interface ValueCheck {
    /** Returns null if the value fits. */
    @Nullable
    Unfit flawOf(byte[] cell);

    /** Only a check that can find {@link Unfit#NUL} supports this. */
    default byte[] withoutNul(byte[] cell) {
        throw new UnsupportedOperationException("This check finds no NUL");
    }
}
