package io.penstock.model.feedback;

import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The source's view of what the sinks have stored. */
public interface SinkProgress extends Serializable {
    /**
     * Readies the sinks for a pipeline that has no state yet, and refuses any that holds rows.
     *
     * @return whether an earlier start of this pipeline had claimed them, so that what it left at the source is ours
     */
    boolean claim(String lineage);

    /** Claims only the sinks that this lineage does not have yet, for a scope whose tables are all about to be copied. */
    void join(String lineage);

    /** Shuts out every older writer, the copy's too, and then reads how far the sinks are. */
    Fence fence(String lineage);

    /** Returns these sinks as a job of that term has them. Its fence is refused once a job of a later term has made one. */
    default SinkProgress within(Term term) {
        return this;
    }

    /** Returns how far each sink is, without shutting anyone out. The list is empty unless every one has a position. */
    List<String> positions(String lineage);

    /** Returns whether a sink shows each change, and not only the rows that they leave. A copy that is begun again would run those since its end together. */
    default boolean showsEveryChange() {
        return false;
    }

    /** Watches the marks from after the fence, for as long as the log is read. */
    default RepairMarks.Watch watchRepairs(String lineage) {
        return RepairMarks.Watch.NONE;
    }

    /**
     * After the fence, this gives the key of every row that a sink has gained, replaced or lost in a release with a higher number, and perhaps others.
     *
     * @param checkpoint commits that lie strictly before it may be left out
     * @return false if a sink no longer knows them all
     */
    default boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        return true;
    }

    /**
     * Gives the keys of linked tables that a repair has found wrong, and has not yet seen right. They are spelled as the source spells them, but it may have no such
     * rows, and the scope may no longer have their tables.
     */
    default void doubts(String lineage, Consumer<RowKey> keys) {}

    /** Returns the key by which the sinks know a row. It is the source's own unless that is masked. */
    default RowKey storedKey(TablePlan table, RowKey atSource) {
        return atSource;
    }

    /** Returns the source's key for one that the sinks have given, or empty if its mask cannot be undone. */
    default Optional<RowKey> sourceKey(TablePlan table, RowKey stored) {
        return Optional.of(stored);
    }

    /** Returns where the source must keep its log from, given a completed checkpoint, or empty if it may discard none. */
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
     * @param release the highest number of a release of linked tables that a sink has
     */
    record Fence(
            long epoch,
            List<String> positions,
            List<String> backupPositions,
            List<String> horizons,
            List<String> definitions,
            long backupChunks,
            long release)
            implements Serializable {
        /** Makes a fence for sinks among which there is no backup. */
        public Fence(
                long epoch,
                List<String> positions,
                List<String> backupPositions,
                List<String> horizons,
                List<String> definitions) {
            this(epoch, positions, backupPositions, horizons, definitions, 0, 0);
        }
    }
}
