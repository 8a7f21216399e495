package io.penstock.sources.mysql.binlog;

/** Takes the binlog's events. Those inside a compressed transaction follow it. */
@FunctionalInterface
public interface EventReceiver {
    void accept(Event event);

    /**
     * Asked of a compressed transaction, and of any large event, before it is read. If the answer is no, {@link #accept}
     * gets only this same start of it.
     *
     * @param start the header, and {@link Event#START_BYTES} of the body
     * @param fits whether the heap has room for it; if not, a yes ends the reading
     */
    default boolean needsAllOf(Event start, boolean fits) {
        return true;
    }
}
