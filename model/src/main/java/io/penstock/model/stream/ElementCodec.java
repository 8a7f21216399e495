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
import io.penstock.model.stream.Element.Stamp;
import io.penstock.model.stream.Element.Truncate;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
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
    private static final int PLANNED = 6;
    private static final int MARKER = 7;
    private static final int IN_SCOPE = 8;
    private static final int HORIZON = 9;
    private static final int NOTE = 10;
    private static final int RECALLED = 11;
    private static final int RECOPIED = 12;
    private static final int DEPARTURE = 13;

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
        } else if (element instanceof Element.InScope wrapped) {
            out.writeByte(IN_SCOPE);
            Binary.writeVarLong(wrapped.scope(), out);
            write(wrapped.element(), out);
        } else if (element instanceof Element.Recopied recopied) {
            out.writeByte(RECOPIED);
            recopied.key().write(out);
            Binary.writeVarLong(recopied.generation(), out);
            recopied.row().write(out);
        } else if (element instanceof Element.Departure departure) {
            out.writeByte(DEPARTURE);
            departure.key().write(out);
            Binary.writeList(departure.except(), (scope, to) -> Binary.writeVarLong(scope, to), out);
            out.writeBoolean(departure.replayed());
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
            out.writeByte(change.before().ordinal());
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
        } else if (element instanceof Horizon horizon) {
            out.writeByte(HORIZON);
            Binary.writeText(horizon.position(), out);
            Binary.writeVarLong(horizon.lane(), out);
        } else if (element instanceof Note note) {
            out.writeByte(NOTE);
            Binary.writeText(note.text(), out);
        } else if (element instanceof Serializable planned) {
            out.writeByte(PLANNED);
            writePlanned(planned, out);
        } else {
            Marker marker = (Marker) element;
            out.writeByte(MARKER);
            Binary.writeVarLong(marker.lane(), out);
            Binary.writeVarLong(marker.lanes(), out);
            writeGenerations(marker.raisedGenerations(), out);
            Binary.writeVarLong(marker.scopes().size(), out);
            for (Map.Entry<Integer, Scope> scope : marker.scopes().entrySet()) {
                Binary.writeVarLong(scope.getKey(), out);
                writePlanned(scope.getValue(), out);
            }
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
                        VERDICTS[in.readByte()],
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
            case IN_SCOPE -> new Element.InScope(Binary.readVarInt(in), read(in));
            case RECOPIED -> new Element.Recopied(sequence, RowKey.read(in), Binary.readVarInt(in), Row.read(in));
            case DEPARTURE ->
                new Element.Departure(
                        sequence, RowKey.read(in), Binary.readList(Binary::readVarInt, in), in.readBoolean());
            case HORIZON -> new Horizon(sequence, Binary.readText(in), Binary.readVarInt(in));
            case RECALLED -> new Recalled(RowKey.read(in), Binary.readVarInt(in), in.readBoolean());
            case NOTE -> new Note(Binary.readText(in));
            case PLANNED -> readPlanned(Element.class, in);
            case MARKER ->
                new Marker(sequence, Binary.readVarInt(in), Binary.readVarInt(in), readGenerations(in), readScopes(in));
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
        out.writeBoolean(stamp.backedUp());
        out.writeBoolean(stamp.behindCopy());
        Binary.writeOptional(stamp.transaction(), ElementCodec::writeTransaction, out);
        out.writeBoolean(stamp.repaired());
    }

    private static Stamp readStamp(DataInput in) throws IOException {
        return new Stamp(
                Binary.readVarInt(in),
                in.readBoolean(),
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
        out.writeBoolean(transaction.confirmed());
    }

    private static Transaction readTransaction(DataInput in) throws IOException {
        byte[] mark = Binary.readBytes(in);
        long millis = in.readLong();
        return new Transaction(
                mark,
                millis,
                Binary.readVarLong(in),
                Binary.readVarLong(in),
                millis - Binary.readVarLong(in),
                in.readBoolean());
    }

    /** Plans are rare here, and cross as they do in the job's graph. */
    private static void writePlanned(Serializable value, DataOutput out) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(value);
        }
        Binary.writeBytes(bytes.toByteArray(), out);
    }

    private static <T> T readPlanned(Class<T> type, DataInput in) throws IOException {
        try (ObjectInputStream objects = new ObjectInputStream(new ByteArrayInputStream(Binary.readBytes(in)))) {
            return type.cast(objects.readObject());
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    private static Map<Integer, Scope> readScopes(DataInput in) throws IOException {
        Map<Integer, Scope> scopes = new HashMap<>();
        for (int left = Binary.readVarInt(in); left > 0; left--) {
            scopes.put(Binary.readVarInt(in), readPlanned(Scope.class, in));
        }
        return scopes;
    }
}
