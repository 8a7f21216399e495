package io.penstock.model;

import java.io.Serializable;
import java.util.List;

/** The source's view of what the sinks have stored. Each call uses a connection of its own. */
public interface SinkProgress extends Serializable {
    /**
     * Readies the sinks for a pipeline that has no state yet, and refuses any that holds rows.
     *
     * @return whether an earlier start of this pipeline had claimed them, so that what it left at the source is ours
     */
    boolean claim(String lineage);

    /** Shuts out every older writer, the copy's too, and then reads how far the sinks are. */
    Fence fence(String lineage);

    /**
     * What the fence found.
     *
     * @param epoch what a writer must show from now on
     * @param positions the position of each sink that has one
     */
    record Fence(long epoch, List<String> positions) {}
}
