package io.penstock.model.feedback;

import io.penstock.model.position.Position;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** The source's view of what the sinks have stored. */
public interface SinkProgress extends Serializable {
    /**
     * Readies the sinks for a pipeline that has no state yet, and refuses any that holds rows.
     *
     * @return whether an earlier start of this pipeline had claimed them, so that what it left at the source is ours
     */
    boolean claim(String lineage);

    /** For a scope whose tables are all about to be copied: claims only the sinks that this lineage does not have yet. */
    void join(String lineage);

    /** Shuts out every older writer, the copy's too, and then reads how far the sinks are. */
    Fence fence(String lineage);

    /** How far each sink is, without shutting anyone out. Empty unless every one has a position. */
    List<String> positions(String lineage);

    /** After the fence, and for as long as the log is read. */
    default RepairMarks.Watch watchRepairs(String lineage) {
        return RepairMarks.Watch.NONE;
    }

    /** Where the source must keep its log from, given a completed checkpoint; empty if it may discard none. */
    default Optional<Position> retainFrom(Position checkpointed) {
        return Optional.of(checkpointed);
    }

    /**
     * What the fence found.
     *
     * @param epoch what a writer must show from now on
     * @param positions the position of each sink that has one
     * @param backupPositions those of them that are a backup's
     * @param horizons the horizon of each sink that has one
     * @param definitions of what each sink holds, as text
     * @param backupChunks the number of the last chunk from beside the log that a backup has published
     */
    record Fence(
            long epoch,
            List<String> positions,
            List<String> backupPositions,
            List<String> horizons,
            List<String> definitions,
            long backupChunks)
            implements Serializable {
        /** For sinks among which there is no backup. */
        public Fence(
                long epoch,
                List<String> positions,
                List<String> backupPositions,
                List<String> horizons,
                List<String> definitions) {
            this(epoch, positions, backupPositions, horizons, definitions, 0);
        }
    }
}
