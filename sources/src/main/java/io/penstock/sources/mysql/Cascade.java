package io.penstock.sources.mysql;

import io.penstock.model.Binary;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.table.TableName;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A way in which a change to one table can change a captured one, through one foreign key or a chain of them. InnoDB
 * writes none of the changed rows to the binlog.
 *
 * @param parent with its database
 * @param parentColumns how many it had, which tells this description of it from an older one
 * @param referenced the places of the parent's columns whose update cascades; empty if none does
 * @param captured for messages
 */
public record Cascade(
        TableName parent, int parentColumns, boolean onDelete, List<Integer> referenced, String captured) {
    public static Cascade read(DataInput in) throws IOException {
        return new Cascade(
                new TableName(Binary.readText(in), Binary.readText(in)),
                Binary.readVarInt(in),
                in.readBoolean(),
                Binary.readList(Binary::readVarInt, in),
                Binary.readText(in));
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeText(parent.schema(), out);
        Binary.writeText(parent.name(), out);
        Binary.writeVarLong(parentColumns, out);
        out.writeBoolean(onDelete);
        Binary.writeList(referenced, (place, to) -> Binary.writeVarLong(place, to), out);
        Binary.writeText(captured, out);
    }

    /** Refuses a delete or an update of the parent if it can have set this off. */
    public void check(boolean deleted, IntPredicate changedPlaces) {
        if (deleted ? onDelete : referenced.stream().anyMatch(changedPlaces::test)) {
            throw new PenstockException(
                    ErrorCode.UNLOGGED_CASCADE,
                    "Cannot go on with %s: %s %s may have cascaded to it, and the binlog does not hold cascaded changes. %s"
                            .formatted(
                                    captured,
                                    deleted ? "a delete from" : "an update of a referenced column of",
                                    parent,
                                    PenstockException.START_OVER));
        }
    }

    public String warning() {
        return "Warning: %s %s can cascade to %s without a trace in the binlog, and will stop the pipeline"
                .formatted(
                        !onDelete
                                ? "an update of a referenced column of"
                                : referenced.isEmpty()
                                        ? "a delete from"
                                        : "a delete from, or an update of a referenced column of,",
                        parent,
                        captured);
    }
}
