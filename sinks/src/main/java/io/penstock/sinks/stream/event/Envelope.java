package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.table.TableName;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope around one table's rows. One thread uses it. */
public final class Envelope {
    private static final byte[] BEFORE = JsonBytes.ascii("{\"before\":");
    private static final byte[] AFTER = JsonBytes.ascii(",\"after\":");
    private static final byte[] END_OF_KEY = JsonBytes.ascii("}\n");
    private static final byte[] KEY = JsonBytes.ascii(",\"key\":");
    private static final String OP = "\"op\":\"";

    private final byte[] source;
    // This caches what follows the source's fixed fields, for the last cause. Most events share it with the one before.
    private @Nullable Cause cause;
    private byte[] tail = new byte[0];
    private int opInTail;

    /** The table has its name in events. */
    public Envelope(EventSource from, TableName table) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        fields.put("connector", JsonBytes.string(from.connector()));
        fields.put("name", JsonBytes.string(from.name()));
        fields.put("db", JsonBytes.string(from.hasSchemas() ? from.database() : table.schema()));
        if (from.hasSchemas()) {
            fields.put("schema", JsonBytes.string(table.schema()));
        }
        fields.put("table", JsonBytes.string(table.name()));
        String text = new String(JsonBytes.object(fields), UTF_8);
        this.source = (",\"source\":" + text.substring(0, text.length() - 1)).getBytes(UTF_8);
    }

    /** A row that is not there, before or after, is null. */
    @SuppressWarnings("ReferenceEquality") // The comparison only spares work.
    public byte[] around(byte @Nullable [] before, byte @Nullable [] after, Cause why) {
        if (why != cause) {
            String text = ",\"ts_ms\":" + why.millis() + ",\"snapshot\":\"" + why.isCopy() + "\",\"txId\":"
                    + (why.isCopy() ? "null" : Long.toString(why.transaction())) + "}," + OP + "?\",\"ts_ms\":"
                    + System.currentTimeMillis() + "}";
            cause = why;
            tail = JsonBytes.ascii(text);
            opInTail = text.indexOf('?');
        }
        tail[opInTail] = (byte) (after == null ? 'd' : before != null ? 'u' : why.isCopy() ? 'r' : 'c');
        byte[] old = before == null ? JsonBytes.NULL : before;
        byte[] now = after == null ? JsonBytes.NULL : after;
        return ByteBuffer.allocate(BEFORE.length + old.length + AFTER.length + now.length + source.length + tail.length)
                .put(BEFORE)
                .put(old)
                .put(AFTER)
                .put(now)
                .put(source)
                .put(tail)
                .array();
    }

    /** A line has no place for a key beside its event, so the key is one more field. */
    public static void writeLine(byte[] event, byte[] key, OutputStream out) throws IOException {
        out.write(event, 0, event.length - 1);
        out.write(KEY);
        out.write(key);
        out.write(END_OF_KEY);
    }

    /** Returns the row that an event leaves, or null after a delete. Whatever is no event counts as a row without columns. */
    public static byte @Nullable [] rowAfter(Map<String, byte[]> event) {
        byte[] after = event.getOrDefault("after", JsonBytes.ascii("{}"));
        return Arrays.equals(after, JsonBytes.NULL) ? null : after;
    }

    /** Returns empty for whatever is no event. */
    public static Optional<TableName> tableOf(Map<String, byte[]> event) {
        Map<String, byte[]> source = JsonBytes.fields(event.getOrDefault("source", JsonBytes.NULL));
        byte[] schema = source.getOrDefault("schema", source.get("db"));
        byte[] table = source.get("table");
        return schema == null || table == null
                ? Optional.empty()
                : Optional.of(new TableName(JsonBytes.text(schema), JsonBytes.text(table)));
    }
}
