package io.penstock.job.guard;

import io.penstock.backup.manifest.Manifest;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.access.Endpoint;
import io.penstock.sinks.engine.Progress;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where in a source's log some rows came from. It identifies that source whatever its host is called.
 *
 * @param notes the engine's, if they were kept with the position
 */
public record Provenance(
        String pipeline, String position, @Nullable String notes) {
    public static Provenance of(Manifest manifest) {
        return new Provenance(
                manifest.origin().pipeline(),
                manifest.end().position(),
                manifest.end().notes());
    }

    static Provenance of(String pipeline, Progress progress) {
        return new Provenance(pipeline, Objects.toString(progress.position(), ""), null);
    }

    /** Returns true unless the database can be told apart from the rows' source. */
    public boolean pointsTo(Endpoint database) {
        try (SourceAdmin admin =
                Engines.source(database, PipelineScope.pipelineNameIn(pipeline)).openAdmin()) {
            return CopyPosition.parse(position)
                    .map(copy -> copy.isFrom(admin))
                    .orElseGet(() -> admin.mayHaveGiven(position, notes));
        }
    }
}
