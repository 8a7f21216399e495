package io.penstock.sinks;

import io.penstock.model.WaitMeter;
import io.penstock.model.stream.Element;
import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One scope's target or backup, as the reader of its ordered log. */
public interface ScopeSink extends AutoCloseable {
    void accept(Element element);

    /** Whether {@link #tick} must be called soon. */
    default boolean holdsChanges() {
        return false;
    }

    default void tick() {}

    /** Writes out what it holds in memory, also inside a transaction. */
    void relieve();

    /**
     * Between transactions. Returns its state.
     *
     * @param savepoint its path; null for a checkpoint
     */
    byte[] checkpoint(@Nullable String savepoint) throws IOException;

    @Override
    void close();

    /** Makes one for each start of the job. */
    interface Factory extends Serializable {
        /** Its place among the scopes. */
        int scope();

        /** By which a checkpoint knows it. */
        String name();

        WaitMeter.Party party();

        /** The state is null if the checkpoint has none of that name. */
        ScopeSink open(byte @Nullable [] state, Element.Resume resume, WaitMeter waits) throws IOException;
    }
}
