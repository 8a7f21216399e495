package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.SpillQueue;
import io.penstock.sources.state.LogState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The log thread's deliveries until the task's thread has room for them, and the state that they lead to. */
final class Outbox implements AutoCloseable {
    private final Deque<LogDelivery> waiting = new ArrayDeque<>();
    private @Nullable LogState state;
    private boolean resumed;

    boolean hasState() {
        return state != null;
    }

    /** Returns the state as of the last delivery. */
    LogState state() {
        return requireNonNull(state);
    }

    /** Returns whether the first delivery has been made, with which the log begins. */
    boolean isResumed() {
        return resumed;
    }

    /** Returns whether all deliveries have gone. */
    boolean sendTo(LogDriver.Outlet outlet) {
        while (!waiting.isEmpty() && outlet.offer(waiting.element())) {
            waiting.remove();
        }
        return waiting.isEmpty();
    }

    LogDelivery add(LogDelivery delivery) {
        waiting.add(delivery);
        state = delivery.after;
        resumed = true;
        return delivery;
    }

    LogDelivery deliver(LogState after, Consumer<LogEmitter> emission, @Nullable SpillQueue held) {
        return add(new LogDelivery(after, emission, held));
    }

    /** Goes on with other plans. Before the log has begun, nothing has been said that would need taking back. */
    void announce(LogState next) {
        if (resumed) {
            deliver(next, emitter -> emitter.announce(next), null);
        } else {
            state = next;
        }
    }

    @Override
    public void close() {
        waiting.forEach(LogDelivery::close);
    }
}
