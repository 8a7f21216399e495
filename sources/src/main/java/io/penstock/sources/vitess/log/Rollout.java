package io.penstock.sources.vitess.log;

import io.penstock.model.codec.Binary;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * A change of columns that a table's plan has, and some shards do not.
 *
 * @param lagging the shards on which the stream has not reached it
 */
public record Rollout(long table, ColumnStep step, List<String> lagging) {
    static Rollout read(DataInput in) throws IOException {
        return new Rollout(in.readLong(), ColumnStep.read(in), Binary.readList(Binary::readText, in));
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(table);
        step.write(out);
        Binary.writeList(lagging, Binary::writeText, out);
    }

    Rollout takenBy(String shard) {
        return new Rollout(
                table,
                step,
                lagging.stream().filter(other -> !other.equals(shard)).toList());
    }
}
