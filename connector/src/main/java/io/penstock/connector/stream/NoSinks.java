package io.penstock.connector.stream;

import io.penstock.model.feedback.SinkProgress;
import java.util.List;

/** A changelog's progress is in Flink's checkpoints alone, so there is nobody to fence and nothing is ever ahead. */
class NoSinks implements SinkProgress {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean claim(String lineage) {
        return false;
    }

    @Override
    public final void join(String lineage) {}

    @Override
    public final Fence fence(String lineage) {
        return new Fence(0, List.of(), List.of(), List.of(), List.of());
    }

    @Override
    public final List<String> positions(String lineage) {
        return List.of();
    }
}
