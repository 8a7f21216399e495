package io.penstock.sinks.control;

import org.apache.flink.runtime.operators.coordination.CoordinationRequest;

/**
 * A request to a running job. The answer is {@link ScopeStatuses}, as they were before the command took effect.
 *
 * @param scope the scope's stored name; it means nothing to a look
 */
public record ScopeCommand(Kind kind, String scope) implements CoordinationRequest {
    /** The operator whose coordinator takes commands. */
    public static final String OPERATOR_UID = "penstock-log-sinks";

    public static final ScopeCommand LOOK = new ScopeCommand(Kind.LOOK, "");

    /** A command that comes while the job restarts is lost, so it should be repeated until the status shows it. */
    public enum Kind {
        LOOK,
        PAUSE,
        /** Ends a pause, and has a scope that has failed tried again at once. */
        RESUME
    }
}
