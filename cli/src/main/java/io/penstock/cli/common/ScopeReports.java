package io.penstock.cli.common;

import io.penstock.job.pipeline.Pipeline;
import java.util.Map;

/** The JSON of a command that reports on each of a file's scopes. */
public record ScopeReports(String name, Map<String, Object> scopes) {
    /** Of a pipeline without scopes, or of one scope, the report itself. */
    public static Object of(Pipeline pipeline, Map<String, Object> byScope) {
        return pipeline.scopes().isEmpty()
                ? byScope.values().iterator().next()
                : new ScopeReports(pipeline.name(), byScope);
    }
}
