package io.penstock.cli.common;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.Spelling;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses among a file's scopes. */
public final class ScopeArgument {
    @Option(names = "--scope", paramLabel = "NAME", description = "Which of the file's scopes.")
    private @Nullable String name;

    /** The file's pipeline itself, unless a scope was named. */
    public Pipeline narrow(Pipeline pipeline) {
        String wanted = name;
        if (wanted == null) {
            return pipeline;
        }
        return pipeline.scopes().stream()
                .filter(scope -> scope.scopeName().equals(wanted))
                .findFirst()
                .orElseThrow(() -> Arguments.wrong("Cannot find the scope %s under the file's scopes.%s"
                        .formatted(
                                wanted,
                                Spelling.suggest(
                                        wanted,
                                        pipeline.scopes().stream()
                                                .map(Pipeline::scopeName)
                                                .toList()))));
    }

    public Pipeline one(Pipeline pipeline) {
        List<Pipeline> scopes = narrow(pipeline).each();
        if (scopes.size() > 1) {
            throw Arguments.wrong("Cannot do that for %d scopes at once. Name one, as in --scope %s."
                    .formatted(scopes.size(), scopes.get(0).scopeName()));
        }
        return scopes.get(0);
    }
}
