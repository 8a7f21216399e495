package io.penstock.job.plan;

import io.penstock.job.pipeline.PipelineScope;

/** A scope that the state has, by its stored name, and which destinations it had there. */
public record KnownScope(String name, boolean hasTarget, boolean hasBackup) {
    public static KnownScope of(PipelineScope block) {
        return new KnownScope(block.name(), block.target() != null, block.backup() != null);
    }

    boolean lacksDestinationOf(PipelineScope block) {
        return (block.target() != null && !hasTarget) || (block.backup() != null && !hasBackup);
    }
}
