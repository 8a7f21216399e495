package io.penstock.job.run.embedded;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The last definition of each scope that has masks, by the scope's name. It outlasts the destinations and {@code remove}, so that what was held back
 * stays so when a target is made anew.
 */
public record KnownColumns(int format, Map<String, String> definitions) {
    private static final int FORMAT = 1;

    /** Returns the pipeline with the past of each scope that the state directory remembers. */
    public static Pipeline recall(Pipeline pipeline, StateDirectory state) {
        if (pipeline.maskKey() == null) {
            return pipeline;
        }
        Map<String, String> definitions = read(state).definitions();
        return new Pipeline(
                pipeline.name(),
                pipeline.source(),
                pipeline.copyRowsPerSecond(),
                pipeline.followsDdl(),
                pipeline.scopes().stream()
                        .map(scope ->
                                scope.withPast(ScopeDefinition.parse(definitions.getOrDefault(nameOf(scope), ""))))
                        .toList(),
                pipeline.flink());
    }

    /** A definition that awaits a table may know nothing of its columns. */
    public static void note(PipelineScope scope, ScopeDefinition definition, StateDirectory state) {
        if (scope.maskKey() != null && definition.hasBegun() && definition.isWhole()) {
            Map<String, String> definitions = new TreeMap<>(read(state).definitions());
            if (!definition.text().equals(definitions.put(nameOf(scope), definition.text()))) {
                state.noteKnownColumns(new ObjectMapper()
                        .valueToTree(new KnownColumns(FORMAT, definitions))
                        .toString());
            }
        }
    }

    /** A one-off copy and a job share it. */
    private static String nameOf(PipelineScope scope) {
        return PipelineScope.nameOf(scope.pipelineName(), scope.label());
    }

    private static KnownColumns read(StateDirectory state) {
        Optional<String> text = state.knownColumns();
        return text.isEmpty()
                ? new KnownColumns(FORMAT, Map.of())
                : parse(text.get())
                        .orElseThrow(() -> new PenstockException(
                                ErrorCode.UNREADABLE_STATE,
                                "Cannot read known-columns in %s: it is damaged, or from a newer release. Delete it; the target and the backup then say which columns are new."
                                        .formatted(state.root())));
    }

    private static Optional<KnownColumns> parse(String text) {
        try {
            return Optional.ofNullable(new ObjectMapper().readValue(text, KnownColumns.class))
                    .filter(known -> known.format() == FORMAT);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
