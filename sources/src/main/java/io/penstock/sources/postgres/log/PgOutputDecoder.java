package io.penstock.sources.postgres.log;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.table.TableName;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes pgoutput's messages: protocol version 1, in which transactions come whole, after their commit, as text. */
public final class PgOutputDecoder {
    /** The cell that stands for a value that was too large to take in. It is told by identity. Only {@link OversizedChange} writes its kind. */
    static final byte[] LEFT_OUT = new byte[0];

    static final byte LEFT_OUT_KIND = 'x';

    /** Postgres counts time in microseconds from the year 2000. */
    private static final long EPOCH_MILLIS = 946_684_800_000L;

    /** @param identity whether the column is part of the replica identity */
    record RelationColumn(String name, boolean identity, long typeOid, int typeModifier) {}

    record Relation(long oid, TableName name, List<RelationColumn> columns) {}

    /** Tuples are in the order of their relation's columns. */
    public interface Handler {
        void begin(long commitLsn, int xid);

        void relation(Relation relation);

        void insert(long relation, byte[][] after);

        /**
         * A row changed.
         *
         * @param before null if the identity did not change
         * @param beforeIsWhole false if only its identity columns mean anything; the others are then NULL
         */
        void update(long relation, byte @Nullable [][] before, boolean beforeIsWhole, byte[][] after);

        void delete(long relation, byte[][] before, boolean beforeIsWhole);

        void truncate(List<Long> relations);

        void commit(long endLsn, long commitMillis);
    }

    private PgOutputDecoder() {}

    /** The charset is that of the names. Values are passed on as they are. */
    public static void decode(ByteBuffer message, Charset charset, Handler handler) {
        try {
            dispatch(message, charset, handler);
        } catch (BufferUnderflowException e) {
            throw unreadable("a message is cut short");
        }
    }

    static boolean isBegin(ByteBuffer message) {
        return message.get(message.position()) == 'B';
    }

    static boolean isCommit(ByteBuffer message) {
        return message.get(message.position()) == 'C';
    }

    /** Returns where the commit's record starts, from a begin message. */
    static long commitLsnOf(ByteBuffer message) {
        return message.getLong(message.position() + 1);
    }

    /** Returns where the record ends, from a commit message. */
    static long endLsnOf(ByteBuffer message) {
        return message.getLong(message.position() + 2 + Long.BYTES);
    }

    static boolean isRelation(ByteBuffer message) {
        return message.get(message.position()) == 'R';
    }

    static long relationOf(ByteBuffer message) {
        return Integer.toUnsignedLong(message.getInt(message.position() + 1));
    }

    static long toEpochMillis(long postgresMicros) {
        return Math.floorDiv(postgresMicros, 1000) + EPOCH_MILLIS;
    }

    private static void dispatch(ByteBuffer message, Charset charset, Handler handler) {
        byte type = message.get();
        switch (type) {
            case 'B' -> {
                long commitLsn = message.getLong();
                skip(message, Long.BYTES);
                handler.begin(commitLsn, message.getInt());
            }
            case 'C' -> {
                skip(message, 1 + Long.BYTES);
                handler.commit(message.getLong(), toEpochMillis(message.getLong()));
            }
            case 'R' -> handler.relation(relation(message, charset));
            case 'I' -> handler.insert(oid(message), newTuple(message.get(), message));
            case 'U' -> update(message, handler);
            case 'D' -> {
                long relation = oid(message);
                boolean whole = isWhole(message.get());
                handler.delete(relation, tuple(message), whole);
            }
            case 'T' -> truncate(message, handler);
            case 'O', 'Y' -> {
                // An origin's name and a type's name hold no row.
            }
            default -> throw unreadable("it has a message of the unknown type " + type);
        }
    }

    private static void update(ByteBuffer message, Handler handler) {
        long relation = oid(message);
        byte part = message.get();
        if (part == 'N') {
            handler.update(relation, null, false, tuple(message));
        } else {
            boolean whole = isWhole(part);
            handler.update(relation, tuple(message), whole, newTuple(message.get(), message));
        }
    }

    private static void truncate(ByteBuffer message, Handler handler) {
        int count = message.getInt();
        skip(message, 1);
        List<Long> relations = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            relations.add(oid(message));
        }
        handler.truncate(relations);
    }

    private static Relation relation(ByteBuffer message, Charset charset) {
        long oid = oid(message);
        TableName name = new TableName(string(message, charset), string(message, charset));
        skip(message, 1);
        List<RelationColumn> columns = new ArrayList<>();
        for (int left = Short.toUnsignedInt(message.getShort()); left > 0; left--) {
            boolean identity = (message.get() & 1) != 0;
            columns.add(new RelationColumn(string(message, charset), identity, oid(message), message.getInt()));
        }
        return new Relation(oid, name, columns);
    }

    private static boolean isWhole(byte part) {
        if (part != 'O' && part != 'K') {
            throw unreadable("an old row has the unknown marker " + part);
        }
        return part == 'O';
    }

    private static byte[][] newTuple(byte part, ByteBuffer message) {
        if (part != 'N') {
            throw unreadable("a new row has the unknown marker " + part);
        }
        return tuple(message);
    }

    private static byte[][] tuple(ByteBuffer message) {
        byte[][] cells = new byte[Short.toUnsignedInt(message.getShort())][];
        for (int place = 0; place < cells.length; place++) {
            byte kind = message.get();
            cells[place] = switch (kind) {
                case 'n' -> Row.NULL;
                case 'u' -> Row.ABSENT;
                case LEFT_OUT_KIND -> LEFT_OUT;
                case 't' -> bytes(message, message.getInt());
                default -> throw unreadable("a value has the unknown kind " + kind);
            };
        }
        return cells;
    }

    private static byte[] bytes(ByteBuffer message, int length) {
        if (length < 0 || length > message.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        message.get(bytes);
        return bytes;
    }

    private static void skip(ByteBuffer message, int length) {
        bytes(message, length);
    }

    private static String string(ByteBuffer message, Charset charset) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next = message.get(); next != 0; next = message.get()) {
            text.write(next);
        }
        return text.toString(charset);
    }

    private static long oid(ByteBuffer message) {
        return Integer.toUnsignedLong(message.getInt());
    }

    static PenstockException unreadable(String evidence) {
        return new PenstockException(
                ErrorCode.UNREADABLE_LOG,
                "Cannot read the source's log: %s. Report this, with the server's version.".formatted(evidence));
    }
}
