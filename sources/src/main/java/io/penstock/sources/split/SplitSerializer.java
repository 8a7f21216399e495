package io.penstock.sources.split;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.table.ShapeCodec;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.state.CopyCursor;
import io.penstock.sources.state.ScopeState;
import io.penstock.sources.state.StoredLog;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Splits as checkpoints store them. */
public final class SplitSerializer implements SimpleVersionedSerializer<Split> {
    static final int VERSION = 4;

    private static final int CHUNK = 0;
    private static final int EMITTED_CHUNK = 1;
    private static final int LOG = 2;
    private static final int STORED_CHUNK = 3;

    /** Reads the splits of earlier versions, and refuses any that it does not know. */
    public interface Upgrade extends Serializable {
        Split read(int version, DataInput in) throws IOException;
    }

    private final Upgrade upgrade;

    public SplitSerializer(Upgrade upgrade) {
        this.upgrade = upgrade;
    }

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
            Binary.writeText(stored.scope(), out);
        } else if (split instanceof Split.EmittedChunk emitted) {
            out.writeByte(EMITTED_CHUNK);
            out.writeLong(emitted.id());
            Binary.writeOptional(
                    emitted.outdated(),
                    (outdated, to) -> {
                        Binary.writeText(outdated.table(), to);
                        Binary.writeText(outdated.reason(), to);
                    },
                    out);
        } else {
            out.writeByte(LOG);
            writeLog(((Split.Log) split).stored(), out);
        }
    }

    Split read(int version, DataInput in) throws IOException {
        if (version != VERSION) {
            return upgrade.read(version, in);
        }
        int tag = in.readByte();
        return switch (tag) {
            case CHUNK ->
                new Split.Chunk(
                        in.readLong(),
                        in.readLong(),
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Row::read, in));
            case STORED_CHUNK ->
                new Split.StoredChunk(in.readLong(), in.readLong(), Binary.readText(in), Binary.readText(in));
            case EMITTED_CHUNK ->
                new Split.EmittedChunk(
                        in.readLong(),
                        Binary.readOptional(
                                from -> new PenstockException.Outdated(Binary.readText(from), Binary.readText(from)),
                                in));
            case LOG -> new Split.Log(readLog(in));
            default -> throw new IOException("Invalid split tag " + tag);
        };
    }

    private static void writeLog(StoredLog log, DataOutput out) throws IOException {
        Binary.writeText(log.lineage(), out);
        Binary.writeText(log.start().position(), out);
        Binary.writeText(log.start().notes(), out);
        ElementCodec.writeGenerations(log.generations(), out);
        ShapeCodec.write(log.shapes(), out);
        Binary.writeMap(log.scopes(), Binary::writeText, SplitSerializer::writeScope, out);
    }

    private static StoredLog readLog(DataInput in) throws IOException {
        return new StoredLog(
                Binary.readText(in),
                new LogStart(Binary.readText(in), Binary.readText(in)),
                ElementCodec.readGenerations(in),
                ShapeCodec.read(in),
                Binary.readMap(Binary::readText, SplitSerializer::readScope, in));
    }

    private static void writeScope(ScopeState scope, DataOutput out) throws IOException {
        Binary.writeText(scope.definition().text(), out);
        Binary.writeOptional(scope.horizon(), Binary::writeText, out);
        Binary.writeOptional(scope.seededAt(), Binary::writeText, out);
        out.writeBoolean(scope.copyWasUndone());
        out.writeBoolean(scope.gainedColumn());

        Binary.writeVarLong(scope.chunks(), out);
        Binary.writeMap(
                scope.cursors(),
                (table, to) -> to.writeLong(table),
                (cursor, to) -> {
                    Binary.writeOptional(cursor.after(), Row::write, to);
                    to.writeBoolean(cursor.finished());
                    Binary.writeText(cursor.horizon(), to);
                },
                out);
    }

    private static ScopeState readScope(DataInput in) throws IOException {
        return new ScopeState(
                ScopeDefinition.parse(Binary.readText(in)),
                Binary.readOptional(Binary::readText, in),
                Binary.readOptional(Binary::readText, in),
                in.readBoolean(),
                in.readBoolean(),
                Binary.readVarLong(in),
                Binary.readMap(
                        DataInput::readLong,
                        from -> new CopyCursor(
                                Binary.readOptional(Row::read, from), from.readBoolean(), Binary.readText(from)),
                        in));
    }
}
