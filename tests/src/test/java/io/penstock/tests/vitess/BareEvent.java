package io.penstock.tests.vitess;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A {@code binlogdata.VEvent}, decoded only as far as it is asked. */
public final class BareEvent {
    private static final Map<Long, String> TYPES =
            Map.of(2L, "BEGIN", 3L, "COMMIT", 5L, "DDL", 11L, "OTHER", 12L, "ROW", 13L, "FIELD", 15L, "VGTID");

    /** An image that was not sent has no values. */
    record Change(List<String> before, List<String> after) {}

    private final BareMessage event;

    BareEvent(BareMessage event) {
        this.event = event;
    }

    /** Returns 0 unless this is a ROW. */
    public int changeCount() {
        return event.message(5).count(2);
    }

    String type() {
        return TYPES.getOrDefault(event.integer(1), "type " + event.integer(1));
    }

    String shard() {
        return event.text(23);
    }

    List<Change> changes() {
        return event.message(5).messages(2).stream()
                .map(change -> new Change(values(change.message(1)), values(change.message(2))))
                .toList();
    }

    /** Returns a VGTID's position for each shard. */
    Map<String, String> positions() {
        return event.message(7).messages(1).stream()
                .collect(Collectors.toMap(shard -> shard.text(2), shard -> shard.text(3)));
    }

    private static List<String> values(BareMessage row) {
        CodedInputStream lengths = row.bytes(1).newCodedInput();
        ByteString bytes = row.bytes(2);
        List<String> values = new ArrayList<>();
        try {
            for (int offset = 0; !lengths.isAtEnd(); ) {
                int length = Math.toIntExact(lengths.readSInt64());
                values.add(
                        length < 0
                                ? null
                                : bytes.substring(offset, offset + length).toStringUtf8());
                offset += Math.max(0, length);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return values;
    }
}
