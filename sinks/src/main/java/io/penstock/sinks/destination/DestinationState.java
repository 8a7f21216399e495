package io.penstock.sinks.destination;

import io.penstock.model.codec.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint saw of a destination. One that is behind that has lost rows which will not come again.
 *
 * @param position null until the log has reached it
 * @param repairsMarked as {@link LogSink#repairsMarked}
 * @param own whatever its {@link LogSink} keeps
 */
public record DestinationState(long copiedRows, @Nullable String position, long repairsMarked, byte[] own) {
    public static final DestinationState BLANK = new DestinationState(0, null, 0, new byte[0]);

    public void write(DataOutput out) throws IOException {
        out.writeLong(copiedRows);
        Binary.writeOptional(position, Binary::writeText, out);
        Binary.writeVarLong(repairsMarked, out);
        Binary.writeBytes(own, out);
    }

    public static DestinationState read(DataInput in) throws IOException {
        return new DestinationState(
                in.readLong(), Binary.readOptional(Binary::readText, in), Binary.readVarLong(in), Binary.readBytes(in));
    }
}
