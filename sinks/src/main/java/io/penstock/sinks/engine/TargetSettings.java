package io.penstock.sinks.engine;

import io.penstock.model.access.Endpoint;
import java.io.Serializable;
import java.util.Map;

/**
 * A pipeline's target, as its file describes it.
 *
 * @param remedies for the kinds of unfit value that are not to stop the job
 * @param replacement what a start may delete
 * @param onDrop what becomes of a table or a column that the pipeline no longer has
 */
public record TargetSettings(
        Endpoint endpoint, String pipeline, Map<Unfit, Unfit.Remedy> remedies, Replacement replacement, OnDrop onDrop)
        implements Serializable {
    /** This prefix begins the name under which a one-off copy keeps its progress. */
    public static final String OF_COPY = "copy+";

    /** Returns the settings for a command that writes no rows. */
    public static TargetSettings toLookAt(Endpoint endpoint, String pipeline) {
        return new TargetSettings(endpoint, pipeline, Map.of(), Replacement.NONE, OnDrop.STOP);
    }

    public TargetSettings {
        remedies = Map.copyOf(remedies);
    }

    public Unfit.Remedy remedyFor(Unfit unfit) {
        return remedies.getOrDefault(unfit, Unfit.Remedy.STOP);
    }
}
