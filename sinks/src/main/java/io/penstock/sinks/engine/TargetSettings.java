package io.penstock.sinks.engine;

import io.penstock.model.Endpoint;
import java.io.Serializable;
import java.util.Map;

/**
 * A pipeline's target, as its file describes it.
 *
 * @param remedies for the kinds of unfit value that are not to stop the job
 * @param replace whether a first start empties the tables, instead of refusing those that hold rows
 */
public record TargetSettings(Endpoint endpoint, String pipeline, Map<Unfit, Unfit.Remedy> remedies, boolean replace)
        implements Serializable {
    public TargetSettings {
        remedies = Map.copyOf(remedies);
    }

    public Unfit.Remedy remedyFor(Unfit unfit) {
        return remedies.getOrDefault(unfit, Unfit.Remedy.STOP);
    }
}
