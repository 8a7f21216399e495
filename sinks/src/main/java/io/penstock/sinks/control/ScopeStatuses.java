package io.penstock.sinks.control;

import java.util.List;
import org.apache.flink.runtime.operators.coordination.CoordinationResponse;

/** The state of each of a job's scopes, in the order of its file. It is empty while the job starts or restarts. */
public record ScopeStatuses(List<ScopeStatus> scopes) implements CoordinationResponse {
    public ScopeStatuses {
        scopes = List.copyOf(scopes);
    }
}
