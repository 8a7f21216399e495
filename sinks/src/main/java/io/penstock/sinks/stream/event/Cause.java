package io.penstock.sinks.stream.event;

/**
 * What has brought some events about.
 *
 * @param millis when it happened, by the source's clock
 * @param transaction counts the stream's source transactions; zero for a copy
 */
public record Cause(long millis, long transaction) {
    public static Cause ofCopy(long millis) {
        return new Cause(millis, 0);
    }

    boolean isCopy() {
        return transaction == 0;
    }
}
