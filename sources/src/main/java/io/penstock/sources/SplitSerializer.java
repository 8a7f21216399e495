package io.penstock.sources;

import io.penstock.model.Binary;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.table.Row;
import io.penstock.sources.engine.LogStart;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Splits as checkpoints store them. */
final class SplitSerializer implements SimpleVersionedSerializer<Split> {
    private static final int VERSION = 1;
    private static final int CHUNK = 0;
    private static final int EMITTED_CHUNK = 1;
    private static final int LOG = 2;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(Split split) throws IOException {
        return Binary.toBytes(split, SplitSerializer::write);
    }

    @Override
    public Split deserialize(int version, byte[] bytes) throws IOException {
        if (version != VERSION) {
            throw Failures.unknownVersion("a split", version);
        }
        return Binary.fromBytes(bytes, SplitSerializer::read);
    }

    static void write(Split split, DataOutput out) throws IOException {
        if (split instanceof Split.Chunk chunk) {
            out.writeByte(CHUNK);
            out.writeLong(chunk.id());
            out.writeLong(chunk.table());
            Binary.writeOptional(chunk.after(), Row::write, out);
            Binary.writeOptional(chunk.upTo(), Row::write, out);
        } else if (split instanceof Split.EmittedChunk emitted) {
            out.writeByte(EMITTED_CHUNK);
            out.writeLong(emitted.id());
        } else {
            Split.Log log = (Split.Log) split;
            out.writeByte(LOG);
            Binary.writeText(log.lineage(), out);
            Binary.writeText(log.start().position(), out);
            Binary.writeText(log.start().notes(), out);
            Binary.writeOptional(log.horizon(), Binary::writeText, out);
            ElementCodec.writeGenerations(log.generations(), out);
        }
    }

    static Split read(DataInput in) throws IOException {
        int tag = in.readByte();
        return switch (tag) {
            case CHUNK ->
                new Split.Chunk(
                        in.readLong(),
                        in.readLong(),
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Row::read, in));
            case EMITTED_CHUNK -> new Split.EmittedChunk(in.readLong());
            case LOG ->
                new Split.Log(
                        Binary.readText(in),
                        new LogStart(Binary.readText(in), Binary.readText(in)),
                        Binary.readOptional(Binary::readText, in),
                        ElementCodec.readGenerations(in));
            default -> throw new IOException("Invalid split tag " + tag);
        };
    }
}
