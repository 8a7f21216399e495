package io.penstock.sinks.engine;

import io.penstock.model.Endpoint;
import java.io.Serializable;
import java.util.Map;

/**
 * A pipeline's target, as its file describes it.
 *
 * @param remedies for the kinds of unfit value that are not to stop the job
 * @param replace whether a first start empties the tables, instead of refusing those that hold rows
 * @param onDrop what becomes of a table or a column that the pipeline no longer has
 */
public record TargetSettings(
        Endpoint endpoint, String pipeline, Map<Unfit, Unfit.Remedy> remedies, boolean replace, OnDrop onDrop)
        implements Serializable {
    public TargetSettings(Endpoint endpoint, String pipeline, Map<Unfit, Unfit.Remedy> remedies, boolean replace) {
        this(endpoint, pipeline, remedies, replace, OnDrop.STOP);
    }

    public TargetSettings {
        remedies = Map.copyOf(remedies);
    }

    public Unfit.Remedy remedyFor(Unfit unfit) {
        return remedies.getOrDefault(unfit, Unfit.Remedy.STOP);
    }
}
