package io.penstock.sinks.control;

import io.penstock.model.error.ErrorCode;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Whether a job is writing one of its scopes.
 *
 * @param scope its stored name
 * @param code of its last failure; null once it has got past that
 * @param error that failure's message
 * @param needsCopy whether its backlog has been given up, so that it can catch up only by a copy of  every table
 * @param pausedWithAllStored whether its destinations took all that came before its pause, and its backup's window was closed
 */
public record ScopeStatus(
        String scope,
        State state,
        @Nullable ErrorCode code,
        @Nullable String error,
        boolean needsCopy,
        boolean pausedWithAllStored)
        implements Serializable {
    /** In any state but the first, the job's other scopes do not wait for this one. */
    public enum State {
        RUNNING,
        /** The scope has stalled, or is working off its backlog. */
        BEHIND,
        /** The scope is tried again and again, unless it was fenced or cut over. */
        FAILED,
        PAUSING,
        /** The scope's destinations are closed, and a completed checkpoint says that it is paused. */
        PAUSED
    }
}
