package io.penstock.sources.vitess.vstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.binlog.RowsEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of VStream's events, with the fields of every type that we read. The numbers are those of Vitess's {@code binlogdata.proto}. */
public final class StreamEvent {
    // A tablet passes the flags of the binlog's event on.
    private static final int NO_UNLOGGED_CASCADE = RowsEvent.NO_FOREIGN_KEY_CHECKS | RowsEvent.LOGS_CASCADES;
    private static final int HAS_LABELS = 25;

    public enum Type {
        COMMIT,
        /** An event that ends a group in place of a statement that matches no rule. */
        WITHHELD,
        DDL,
        FIELD,
        ROW,
        VGTID,
        /** A change in statement format. */
        STATEMENT,
        HEARTBEAT,
        OTHER
    }

    public record Field(String name, String type) {}

    /** A row as it comes: a length for each column, -1 for NULL, and the values end to end. */
    public static final class Image {
        private int[] lengths = new int[0];
        private byte[] values = new byte[0];

        /** A value is null for NULL. */
        public byte[] @Nullable [] split() {
            byte[][] cells = new byte[lengths.length][];
            int at = 0;
            for (int index = 0; index < cells.length; index++) {
                if (lengths[index] > values.length - at) {
                    throw unreadable("a row is shorter than its lengths say");
                } else if (lengths[index] >= 0) {
                    cells[index] = Arrays.copyOfRange(values, at, at + lengths[index]);
                    at += lengths[index];
                }
            }
            return cells;
        }
    }

    public static final class Change {
        public @Nullable Image before;

        public @Nullable Image after;
        /** Some column is left out, or is a list of edits. */
        public boolean partial;
    }

    public Type type = Type.OTHER;
    public long seconds;
    public String shard = "";
    public String statement = "";
    /** The table's name, with its keyspace in front. */
    public String table = "";

    public boolean mayCascadeUnlogged = true;
    /** Whether ENUM and SET come as their labels, and not as numbers. */
    public boolean hasLabels;

    public final List<Field> fields = new ArrayList<>();
    public final List<Change> changes = new ArrayList<>();
    /** Each shard's GTIDs, with their prefix. */
    public final Map<String, String> gtids = new TreeMap<>();

    /** Returns the events of one response. */
    public static List<StreamEvent> parse(byte[] response) {
        ProtobufMessage message = new ProtobufMessage(response);
        List<StreamEvent> events = new ArrayList<>();
        try {
            message.readFields(number -> {
                if (number == 1) {
                    StreamEvent event = new StreamEvent();
                    message.readNested(field -> event.read(field, message));
                    events.add(event);
                }
                return number == 1;
            });
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_LOG,
                    "Cannot read the stream: a response is not VStream's. Check grpc-port.",
                    e);
        }
        return events;
    }

    /** Returns the shard's position in a VGTID that has the shard. */
    public GtidSet positionOf(String anyShard) {
        String text = gtids.getOrDefault(anyShard, "");
        if (!text.startsWith(StreamRequest.GTID_PREFIX)) {
            throw unreadable("the position of the shard %s is no set of MySQL's GTIDs".formatted(anyShard));
        }
        return GtidSet.parse(text.substring(StreamRequest.GTID_PREFIX.length()));
    }

    private static Type typeOf(long code) {
        return switch ((int) code) {
            case 3 -> Type.COMMIT;
            case 5 -> Type.DDL;
            case 6, 7, 8, 9 -> Type.STATEMENT;
            case 11 -> Type.WITHHELD;
            case 12 -> Type.ROW;
            case 13 -> Type.FIELD;
            case 14 -> Type.HEARTBEAT;
            case 15 -> Type.VGTID;
            default -> Type.OTHER;
        };
    }

    private boolean read(int number, ProtobufMessage in) throws IOException {
        switch (number) {
            case 1 -> type = typeOf(in.number());
            case 2 -> seconds = in.number();
            case 4 -> statement = new String(in.bytes(), UTF_8);
            case 5 -> in.readNested(field -> readRows(field, in));
            case 6 -> in.readNested(field -> readFields(field, in));
            case 7 -> in.readNested(field -> field == 1 && readShardGtid(in));
            case 23 -> shard = in.text();
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean readRows(int number, ProtobufMessage in) throws IOException {
        switch (number) {
            case 1 -> table = in.text();
            case 2 -> changes.add(readChange(in));
            case 5 -> mayCascadeUnlogged = (in.number() & NO_UNLOGGED_CASCADE) == 0;
            default -> {
                return false;
            }
        }
        return true;
    }

    private static Change readChange(ProtobufMessage in) throws IOException {
        Change change = new Change();
        in.readNested(number -> {
            if (number == 1) {
                change.before = readImage(in);
            } else if (number == 2) {
                change.after = readImage(in);
            }
            change.partial |= number == 3 || number == 4;
            return number <= 2;
        });
        return change;
    }

    private static Image readImage(ProtobufMessage in) throws IOException {
        Image image = new Image();
        in.readNested(number -> {
            if (number == 1) {
                image.lengths = in.lengths();
            } else if (number == 2) {
                image.values = in.bytes();
            }
            return number <= 2;
        });
        return image;
    }

    private boolean readFields(int number, ProtobufMessage in) throws IOException {
        if (number == 1) {
            table = in.text();
        } else if (number == 2) {
            Map<Integer, String> texts = readTexts(in, Set.of(1, 11));
            fields.add(new Field(texts.getOrDefault(1, ""), texts.getOrDefault(11, "")));
        } else if (number == HAS_LABELS) {
            hasLabels = in.number() != 0;
        }
        return number <= 2 || number == HAS_LABELS;
    }

    private boolean readShardGtid(ProtobufMessage in) throws IOException {
        Map<Integer, String> texts = readTexts(in, Set.of(2, 3));
        gtids.put(texts.getOrDefault(2, ""), texts.getOrDefault(3, ""));
        return true;
    }

    private static Map<Integer, String> readTexts(ProtobufMessage in, Set<Integer> wanted) throws IOException {
        Map<Integer, String> texts = new HashMap<>();
        in.readNested(number -> {
            if (wanted.contains(number)) {
                texts.put(number, in.text());
            }
            return wanted.contains(number);
        });
        return texts;
    }

    public static PenstockException unreadable(String evidence) {
        return new PenstockException(
                ErrorCode.UNREADABLE_LOG,
                "Cannot read the stream: %s. Report this, with the version of Vitess.".formatted(evidence));
    }
}
