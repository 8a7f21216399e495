package io.penstock.cli.common;

import static java.util.Objects.requireNonNull;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses among a file's scopes. */
public final class ScopeArgument {
    @Option(names = "--scope", paramLabel = "NAME", description = "Which of the file's scopes.")
    private @Nullable String name;

    /** The JSON of a command that reports on each of a file's scopes. */
    public record Reports(String name, Map<String, Object> scopes) {}

    /** All of them, unless one was named. */
    public List<PipelineScope> chosen(Pipeline pipeline) {
        String wanted = name;
        if (wanted == null) {
            return pipeline.scopes();
        }
        if (!pipeline.namesScopes()) {
            throw Arguments.wrong("Cannot use --scope: the file has no scopes. Leave it out.");
        }
        return List.of(pipeline.scopes().stream()
                .filter(scope -> wanted.equals(scope.label()))
                .findFirst()
                .orElseThrow(() -> Arguments.wrong("Cannot find the scope %s under the file's scopes.%s"
                        .formatted(
                                wanted,
                                Spelling.suggest(
                                        wanted,
                                        pipeline.scopes().stream()
                                                .flatMap(scope -> Stream.ofNullable(scope.label()))
                                                .toList())))));
    }

    public PipelineScope one(Pipeline pipeline) {
        List<PipelineScope> scopes = chosen(pipeline);
        if (scopes.size() > 1) {
            throw Arguments.wrong("Cannot do that for %d scopes at once. Name one, as in --scope %s."
                    .formatted(scopes.size(), scopes.get(0).label()));
        }
        return scopes.get(0);
    }

    /** Returns the one scope's own report if the file has no scopes, or if a scope was named. */
    public Object report(Pipeline pipeline, Map<PipelineScope, ?> reports) {
        if (name != null || !pipeline.namesScopes()) {
            return reports.values().iterator().next();
        }
        Map<String, Object> byLabel = new LinkedHashMap<>();
        reports.forEach((scope, report) -> byLabel.put(requireNonNull(scope.label()), report));
        return new Reports(pipeline.name(), byLabel);
    }
}
