package io.penstock.model.stream;

import io.penstock.model.codec.Binary;
import io.penstock.model.filter.Verdict;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element.ArchivedKey;
import io.penstock.model.stream.Element.Begin;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.stream.Element.Commit;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Horizon;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.Element.Note;
import io.penstock.model.stream.Element.Truncate;
import io.penstock.model.stream.Element.Write;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** Elements as bytes, for the network and for spill files. A checkpoint can hold a backlog of those that make up transactions. */
public final class ElementCodec {
    /** The version is stored with a backlog. The forms of its elements, and the order of the constants that they use, must not change without it. */
    public static final int VERSION = 1;

    private static final Element.Kind[] KINDS = Element.Kind.values();
    private static final Verdict[] VERDICTS = Verdict.values();
    private static final Move[] MOVES = Move.values();

    private static final Element.LinkedChange.Effect[] EFFECTS = Element.LinkedChange.Effect.values();
    private static final Element.Linking.Step[] STEPS = Element.Linking.Step.values();

    private ElementCodec() {}

    public static void write(Element element, DataOutput out) throws IOException {
        out.writeByte(element.kind().ordinal());
        Binary.writeVarLong(element.sequence(), out);
        Binary.writeVarLong(element.scope() + 1L, out);
        if (element instanceof Element.Keyed keyed) {
            keyed.key().write(out);
        }
        switch (element.kind()) {
            case CHANGE -> writeChange((Change) element, out);
            case DEPARTURE -> {
                Element.Departure departure = (Element.Departure) element;
                writeIndexes(departure.except(), out);
                writeIndexes(departure.unsure(), out);
                out.writeBoolean(departure.replayed());
            }
            case ARCHIVED_KEY -> {
                ArchivedKey archived = (ArchivedKey) element;
                Binary.writeVarLong(archived.generation(), out);
                out.writeBoolean(archived.held());
            }
            case COPIED -> {
                Copied copied = (Copied) element;
                Binary.writeVarLong(copied.generation(), out);
                copied.row().write(out);
                out.writeBoolean(copied.seeded());
                out.writeBoolean(copied.alone());
            }
            case WRITE -> {
                Write write = (Write) element;
                out.writeByte(write.move().ordinal());
                Binary.writeOptional(write.row(), Row::write, out);
                Binary.writeOptional(write.horizon(), Binary::writeText, out);
            }
            case BEGIN -> writeTransaction(((Begin) element).transaction(), out);
            case COMMIT -> Binary.writeOptional(((Commit) element).notes(), Binary::writeText, out);
            case TRUNCATE -> out.writeLong(((Truncate) element).table());
            case HORIZON -> writeTextAndNumber(((Horizon) element).position(), ((Horizon) element).lane(), out);
            case ADVANCE -> {
                Element.Advance advance = (Element.Advance) element;
                writeTextAndNumber(advance.position(), advance.currentAsOfMillis(), out);
            }
            case CHUNK_END -> {
                Element.ChunkEnd end = (Element.ChunkEnd) element;
                Binary.writeVarLong(end.number(), out);
                Binary.writeText(end.horizon(), out);
            }
            case NOTE -> {
                Note note = (Note) element;
                writeTextAndNumber(note.destination(), note.subject().ordinal(), out);
                Binary.writeBytes(note.content(), out);
            }
            case LINKED_CHANGE -> {
                Element.LinkedChange change = (Element.LinkedChange) element;
                out.writeByte(change.effect().ordinal());
                Binary.writeOptional(change.row(), Row::write, out);
                change.facts().write(out);
            }
            case LINKING -> {
                out.writeByte(((Element.Linking) element).step().ordinal());
                Binary.writeVarLong(((Element.Linking) element).number(), out);
            }
            case MARKER -> writeMarker((Marker) element, out);
            case SCHEMA, COPY_START, RESUME, STRUCTURE -> writePlanned((Serializable) element, out);
        }
    }

    public static Element read(DataInput in) throws IOException {
        Element.Kind kind = KINDS[in.readByte()];
        long sequence = Binary.readVarLong(in);
        int scope = Binary.readVarInt(in) - 1;
        return switch (kind) {
            case CHANGE ->
                new Change(
                        sequence,
                        scope,
                        RowKey.read(in),
                        VERDICTS[in.readByte()],
                        Binary.readOptional(Row::read, in),
                        in.readBoolean(),
                        VERDICTS[in.readByte()],
                        readStamp(in));
            case DEPARTURE ->
                new Element.Departure(
                        sequence,
                        RowKey.read(in),
                        Binary.readList(Binary::readVarInt, in),
                        Binary.readList(Binary::readVarInt, in),
                        in.readBoolean());
            case ARCHIVED_KEY -> new ArchivedKey(scope, RowKey.read(in), Binary.readVarInt(in), in.readBoolean());
            case COPIED ->
                new Copied(
                        sequence,
                        scope,
                        RowKey.read(in),
                        Binary.readVarInt(in),
                        Row.read(in),
                        in.readBoolean(),
                        in.readBoolean());
            case WRITE ->
                new Write(
                        sequence,
                        scope,
                        RowKey.read(in),
                        MOVES[in.readByte()],
                        Binary.readOptional(Row::read, in),
                        Binary.readOptional(Binary::readText, in));
            case BEGIN -> new Begin(sequence, readTransaction(in));
            case COMMIT -> new Commit(sequence, Binary.readOptional(Binary::readText, in));
            case TRUNCATE -> new Truncate(sequence, scope, in.readLong());
            case HORIZON -> new Horizon(sequence, scope, Binary.readText(in), Binary.readVarInt(in));
            case ADVANCE -> new Element.Advance(Binary.readText(in), Binary.readVarLong(in));
            case CHUNK_END -> new Element.ChunkEnd(sequence, scope, Binary.readVarLong(in), Binary.readText(in));
            case NOTE ->
                new Note(
                        scope, Binary.readText(in), Note.Subject.values()[Binary.readVarInt(in)], Binary.readBytes(in));
            case MARKER ->
                new Marker(sequence, Binary.readVarInt(in), Binary.readVarInt(in), readGenerations(in), readScopes(in));
            case LINKED_CHANGE ->
                new Element.LinkedChange(
                        sequence,
                        scope,
                        RowKey.read(in),
                        EFFECTS[in.readByte()],
                        Binary.readOptional(Row::read, in),
                        Row.read(in));
            case LINKING -> new Element.Linking(scope, STEPS[in.readByte()], Binary.readVarLong(in));
            case SCHEMA, COPY_START, RESUME, STRUCTURE -> readPlanned(Element.class, in);
        };
    }

    /** Checkpoints hold this form too, so it must not change without a new version of theirs. */
    public static void writeGenerations(Map<Long, Integer> generations, DataOutput out) throws IOException {
        Binary.writeMap(
                generations,
                (key, to) -> to.writeLong(key),
                (generation, to) -> Binary.writeVarLong(generation, to),
                out);
    }

    public static Map<Long, Integer> readGenerations(DataInput in) throws IOException {
        return Binary.readMap(DataInput::readLong, Binary::readVarInt, in);
    }

    private static void writeTextAndNumber(String text, long number, DataOutput out) throws IOException {
        Binary.writeText(text, out);
        Binary.writeVarLong(number, out);
    }

    private static void writeIndexes(List<Integer> indexes, DataOutput out) throws IOException {
        Binary.writeList(indexes, (index, to) -> Binary.writeVarLong(index, to), out);
    }

    private static void writeChange(Change change, DataOutput out) throws IOException {
        out.writeByte(change.verdict().ordinal());
        Binary.writeOptional(change.row(), Row::write, out);
        out.writeBoolean(change.newKey());
        out.writeByte(change.before().ordinal());
        Stamp stamp = change.stamp();
        Binary.writeVarLong(stamp.generation(), out);
        out.writeBoolean(stamp.replayed());
        out.writeBoolean(stamp.backedUp());
        out.writeBoolean(stamp.behindCopy());
        out.writeBoolean(stamp.copying());
        out.writeBoolean(stamp.repaired());
        Binary.writeOptional(stamp.transaction(), ElementCodec::writeTransaction, out);
    }

    private static Stamp readStamp(DataInput in) throws IOException {
        return new Stamp(
                Binary.readVarInt(in),
                in.readBoolean(),
                in.readBoolean(),
                in.readBoolean(),
                in.readBoolean(),
                in.readBoolean(),
                Binary.readOptional(ElementCodec::readTransaction, in));
    }

    private static void writeMarker(Marker marker, DataOutput out) throws IOException {
        Binary.writeVarLong(marker.lane(), out);
        Binary.writeVarLong(marker.lanes(), out);
        writeGenerations(marker.raisedGenerations(), out);
        Binary.writeMap(marker.plans(), (index, to) -> Binary.writeVarLong(index, to), ElementCodec::writePlanned, out);
    }

    private static Map<Integer, Scope> readScopes(DataInput in) throws IOException {
        return Binary.readMap(Binary::readVarInt, from -> readPlanned(Scope.class, from), in);
    }

    public static void writeTransaction(Transaction transaction, DataOutput out) throws IOException {
        Binary.writeBytes(transaction.mark(), out);
        out.writeLong(transaction.commitMillis());
        Binary.writeVarLong(transaction.changes(), out);
        Binary.writeVarLong(transaction.logEvents(), out);
        Binary.writeVarLong(transaction.commitMillis() - transaction.currentAsOfMillis(), out);
        out.writeBoolean(transaction.confirmed());
    }

    public static Transaction readTransaction(DataInput in) throws IOException {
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
}
