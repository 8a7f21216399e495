package io.penstock.sinks;

import io.penstock.model.Binary;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.sinks.engine.Progress;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint saw in the target's progress row. A target that is behind it has lost rows that will not come again.
 *
 * @param position null until the log has been applied
 */
record SeenProgress(
        String lineage, long copiedRows, @Nullable String position) {
    private static final int VERSION = 1;

    /** Of two subtasks' views, the further. Only the one that applies the log has a new position. */
    SeenProgress merge(SeenProgress other) {
        return new SeenProgress(
                lineage, Math.max(copiedRows, other.copiedRows), position != null ? position : other.position);
    }

    Progress requireNotBehind(Optional<Progress> stored, Position.Format positions) {
        Progress progress = Progress.require(stored, lineage);
        String storedPosition = progress.position();
        if (progress.copiedRows() < copiedRows
                || (position != null
                        && (storedPosition == null
                                || !positions.parse(storedPosition).contains(positions.parse(position))))) {
            throw Progress.diverged(
                    "it is at %s with %d rows copied, behind the checkpoint's %s with %d, so it was restored from an older copy"
                            .formatted(
                                    Objects.toString(storedPosition, "the start"),
                                    progress.copiedRows(),
                                    Objects.toString(position, "the start"),
                                    copiedRows));
        }
        return progress;
    }

    void write(DataOutput out) throws IOException {
        out.writeByte(VERSION);
        Binary.writeText(lineage, out);
        out.writeLong(copiedRows);
        Binary.writeOptional(position, Binary::writeText, out);
    }

    static SeenProgress read(DataInput in) throws IOException {
        int version = in.readByte();
        if (version != VERSION) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the target's state from the checkpoint: it has version %d. Use the release that wrote it."
                            .formatted(version));
        }
        return new SeenProgress(Binary.readText(in), in.readLong(), Binary.readOptional(Binary::readText, in));
    }
}
