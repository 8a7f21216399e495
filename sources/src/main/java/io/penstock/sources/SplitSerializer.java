package io.penstock.sources;

import io.penstock.model.Binary;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.table.Row;
import io.penstock.model.table.ShapeCodec;
import io.penstock.sources.engine.LogStart;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Splits as checkpoints store them. */
final class SplitSerializer implements SimpleVersionedSerializer<Split> {
    /** The second added stored chunks, and the shapes of the log; the third its definitions. */
    static final int VERSION = 3;

    private static final int CHUNK = 0;
    private static final int EMITTED_CHUNK = 1;
    private static final int LOG = 2;
    private static final int STORED_CHUNK = 3;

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
        if (version < 1 || version > VERSION) {
            throw Failures.unknownVersion("a split", version);
        }
        return Binary.fromBytes(bytes, in -> read(version, in));
    }

    static void write(Split split, DataOutput out) throws IOException {
        if (split instanceof Split.Chunk chunk) {
            out.writeByte(CHUNK);
            out.writeLong(chunk.id());
            out.writeLong(chunk.table());
            Binary.writeOptional(chunk.after(), Row::write, out);
            Binary.writeOptional(chunk.upTo(), Row::write, out);
        } else if (split instanceof Split.StoredChunk stored) {
            out.writeByte(STORED_CHUNK);
            out.writeLong(stored.id());
            out.writeLong(stored.table());
            Binary.writeText(stored.file(), out);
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
            ShapeCodec.write(log.shapes(), out);
            Binary.writeOptional(log.definitions(), SplitSerializer::writeDefinitions, out);
        }
    }

    static Split read(int version, DataInput in) throws IOException {
        int tag = in.readByte();
        return switch (tag) {
            case CHUNK ->
                new Split.Chunk(
                        in.readLong(),
                        in.readLong(),
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Row::read, in));
            case STORED_CHUNK -> new Split.StoredChunk(in.readLong(), in.readLong(), Binary.readText(in));
            case EMITTED_CHUNK -> new Split.EmittedChunk(in.readLong());
            case LOG ->
                new Split.Log(
                        Binary.readText(in),
                        new LogStart(Binary.readText(in), Binary.readText(in)),
                        Binary.readOptional(Binary::readText, in),
                        ElementCodec.readGenerations(in),
                        version == 1 ? Map.of() : ShapeCodec.read(in),
                        version < 3 ? null : Binary.readOptional(SplitSerializer::readDefinitions, in));
            default -> throw new IOException("Invalid split tag " + tag);
        };
    }

    private static void writeDefinitions(Map<String, String> definitions, DataOutput out) throws IOException {
        Binary.writeVarLong(definitions.size(), out);
        for (Map.Entry<String, String> scope : new TreeMap<>(definitions).entrySet()) {
            Binary.writeText(scope.getKey(), out);
            Binary.writeText(scope.getValue(), out);
        }
    }

    private static Map<String, String> readDefinitions(DataInput in) throws IOException {
        Map<String, String> definitions = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            definitions.put(Binary.readText(in), Binary.readText(in));
        }
        return definitions;
    }
}
