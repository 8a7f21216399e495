package io.penstock.model.stream;

import io.penstock.model.Binary;
import io.penstock.model.Transaction;
import io.penstock.model.filter.Verdict;
import io.penstock.model.stream.Element.Begin;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Commit;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Horizon;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Element.Note;
import io.penstock.model.stream.Element.Recalled;
import io.penstock.model.stream.Element.Resume;
import io.penstock.model.stream.Element.Schema;
import io.penstock.model.stream.Element.Stamp;
import io.penstock.model.stream.Element.Truncate;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.ShapeCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Elements as bytes, for the network and for spill files. Neither outlives a job. */
public final class ElementCodec {
    private static final int COPIED = 0;
    private static final int CHANGE = 1;
    private static final int WRITE = 2;
    private static final int TRUNCATE = 3;
    private static final int BEGIN = 4;
    private static final int COMMIT = 5;
    private static final int RESUME = 6;
    private static final int MARKER = 7;
    private static final int SCHEMA = 8;
    private static final int HORIZON = 9;
    private static final int NOTE = 10;
    private static final int RECALLED = 11;

    private static final Verdict[] VERDICTS = Verdict.values();
    private static final Move[] MOVES = Move.values();

    private ElementCodec() {}

    public static void write(Element element, DataOutput out) throws IOException {
        Binary.writeVarLong(element.sequence(), out);
        if (element instanceof Copied copied) {
            out.writeByte(COPIED);
            copied.key().write(out);
            Binary.writeVarLong(copied.generation(), out);
            copied.row().write(out);
        } else if (element instanceof Recalled recalled) {
            out.writeByte(RECALLED);
            recalled.key().write(out);
            Binary.writeVarLong(recalled.generation(), out);
            out.writeBoolean(recalled.held());
        } else if (element instanceof Change change) {
            out.writeByte(CHANGE);
            change.key().write(out);
            out.writeByte(change.verdict().ordinal());
            Binary.writeOptional(change.row(), Row::write, out);
            out.writeBoolean(change.newKey());
            writeStamp(change.stamp(), out);
        } else if (element instanceof Write write) {
            out.writeByte(WRITE);
            write.key().write(out);
            out.writeByte(write.move().ordinal());
            Binary.writeOptional(write.row(), Row::write, out);
            Binary.writeOptional(write.horizon(), Binary::writeText, out);
        } else {
            writeControl(element, out);
        }
    }

    private static void writeControl(Element element, DataOutput out) throws IOException {
        if (element instanceof Truncate truncate) {
            out.writeByte(TRUNCATE);
            out.writeLong(truncate.table());
        } else if (element instanceof Begin begin) {
            out.writeByte(BEGIN);
            writeTransaction(begin.transaction(), out);
        } else if (element instanceof Commit commit) {
            out.writeByte(COMMIT);
            Binary.writeOptional(commit.notes(), Binary::writeText, out);
        } else if (element instanceof Schema schema) {
            out.writeByte(SCHEMA);
            ShapeCodec.write(schema.shapes(), out);
        } else if (element instanceof Horizon horizon) {
            out.writeByte(HORIZON);
            Binary.writeText(horizon.position(), out);
        } else if (element instanceof Note note) {
            out.writeByte(NOTE);
            Binary.writeText(note.text(), out);
        } else if (element instanceof Resume resume) {
            out.writeByte(RESUME);
            out.writeLong(resume.epoch());
            Binary.writeText(resume.position(), out);
            Binary.writeText(resume.notes(), out);
            Binary.writeText(resume.horizon(), out);
            Binary.writeList(resume.sinkPositions(), Binary::writeText, out);
            ShapeCodec.write(resume.shapes(), out);
        } else {
            Marker marker = (Marker) element;
            out.writeByte(MARKER);
            Binary.writeVarLong(marker.lane(), out);
            Binary.writeVarLong(marker.lanes(), out);
            writeGenerations(marker.raisedGenerations(), out);
            ShapeCodec.write(marker.shapes(), out);
        }
    }

    public static Element read(DataInput in) throws IOException {
        long sequence = Binary.readVarLong(in);
        int tag = in.readByte();
        return switch (tag) {
            case COPIED -> new Copied(RowKey.read(in), Binary.readVarInt(in), Row.read(in));
            case CHANGE ->
                new Change(
                        sequence,
                        RowKey.read(in),
                        VERDICTS[in.readByte()],
                        Binary.readOptional(Row::read, in),
                        in.readBoolean(),
                        readStamp(in));
            case WRITE ->
                new Write(
                        sequence,
                        RowKey.read(in),
                        MOVES[in.readByte()],
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Binary::readText, in));
            case TRUNCATE -> new Truncate(sequence, in.readLong());
            case BEGIN -> new Begin(sequence, readTransaction(in));
            case COMMIT -> new Commit(sequence, Binary.readOptional(Binary::readText, in));
            case SCHEMA -> new Schema(sequence, ShapeCodec.read(in));
            case HORIZON -> new Horizon(sequence, Binary.readText(in));
            case RECALLED -> new Recalled(RowKey.read(in), Binary.readVarInt(in), in.readBoolean());
            case NOTE -> new Note(Binary.readText(in));
            case RESUME ->
                new Resume(
                        sequence,
                        in.readLong(),
                        Binary.readText(in),
                        Binary.readText(in),
                        Binary.readText(in),
                        Binary.readList(Binary::readText, in),
                        ShapeCodec.read(in));
            case MARKER ->
                new Marker(
                        sequence,
                        Binary.readVarInt(in),
                        Binary.readVarInt(in),
                        readGenerations(in),
                        ShapeCodec.read(in));
            default -> throw new IOException("Invalid element tag " + tag);
        };
    }

    /** Checkpoints hold this form too, so it must not change without a new version of theirs. */
    public static void writeGenerations(Map<Long, Integer> generations, DataOutput out) throws IOException {
        Binary.writeVarLong(generations.size(), out);
        for (Map.Entry<Long, Integer> entry : generations.entrySet()) {
            out.writeLong(entry.getKey());
            Binary.writeVarLong(entry.getValue(), out);
        }
    }

    public static Map<Long, Integer> readGenerations(DataInput in) throws IOException {
        Map<Long, Integer> generations = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            generations.put(in.readLong(), Binary.readVarInt(in));
        }
        return generations;
    }

    private static void writeStamp(Stamp stamp, DataOutput out) throws IOException {
        Binary.writeVarLong(stamp.generation(), out);
        out.writeBoolean(stamp.replayed());
        out.writeBoolean(stamp.behindCopy());
        Binary.writeOptional(stamp.transaction(), ElementCodec::writeTransaction, out);
        out.writeBoolean(stamp.repaired());
    }

    private static Stamp readStamp(DataInput in) throws IOException {
        return new Stamp(
                Binary.readVarInt(in),
                in.readBoolean(),
                in.readBoolean(),
                Binary.readOptional(ElementCodec::readTransaction, in),
                in.readBoolean());
    }

    private static void writeTransaction(Transaction transaction, DataOutput out) throws IOException {
        Binary.writeBytes(transaction.mark(), out);
        out.writeLong(transaction.commitMillis());
        Binary.writeVarLong(transaction.changes(), out);
        Binary.writeVarLong(transaction.logEvents(), out);
        Binary.writeVarLong(transaction.commitMillis() - transaction.currentAsOfMillis(), out);
    }

    private static Transaction readTransaction(DataInput in) throws IOException {
        byte[] mark = Binary.readBytes(in);
        long millis = in.readLong();
        return new Transaction(
                mark, millis, Binary.readVarLong(in), Binary.readVarLong(in), millis - Binary.readVarLong(in));
    }
}
