package io.penstock.sources.mysql.binlog;

import java.io.IOException;
import java.io.InputStream;

/** Takes the binlog's events. Those inside a compressed transaction follow it. */
@FunctionalInterface
public interface EventReceiver {
    void accept(Event event);

    /**
     * Says whether a compressed transaction, or any large event, is needed, before it is read. If the answer is no, {@link #accept}
     * gets only this same start of it.
     *
     * @param start the header, and {@link Event#START_BYTES} of the body
     * @param fits whether the heap has room for it; if not, a yes ends the reading unless it has rows
     */
    default boolean needsAllOf(Event start, boolean fits) {
        return true;
    }

    /** Reads the whole body of a row event that is needed and does not fit, and returns what {@link #accept} is to get. */
    default Event withoutLargeValues(Event start, InputStream body) throws IOException {
        throw new IllegalStateException(
                "The rows of a large event are needed by a reader that does not know their columns");
    }
}
