package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Move;
import io.penstock.model.table.TableName;
import io.penstock.sinks.stream.event.Cause;
import io.penstock.sinks.stream.event.Envelope;
import io.penstock.sinks.stream.event.EventSource;
import io.penstock.sinks.stream.event.RowFormat;
import io.penstock.sinks.stream.mirror.Mirror;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Turns what happens to one channel's rows into events, by what the mirror says that the channel holds. */
final class ChannelWriter {
    private final StreamSession session;
    private final ChannelNote note;
    private final Envelope envelope;
    private final EventStream.Sender sender;

    ChannelWriter(StreamSession session, EventSource source, String channel) {
        this.session = session;
        this.note = requireNonNull(session.notes().get(channel));
        this.envelope = new Envelope(source, TableName.parse(note.name()));
        this.sender = session.senderOf(channel);
    }

    /**
     * Returns false for a partial row that the channel does not have. A delete of such a row is no event, so the key of one that never matched is not given away.
     *
     * @param row null for a delete
     * @param certain the move, where the channel is known to equal the source; otherwise NONE. An UPDATE that changes nothing is then an event too
     */
    boolean write(RowFormat format, RowKey rowKey, @Nullable Row row, Cause cause, Move certain) {
        byte[] key = format.key(rowKey);
        Mirror.Slot slot = certain == Move.IN && note.staleBefore() == 0
                ? session.mirror().findNew(note.id(), key)
                : session.mirror().find(note.id(), key);
        Mirror.Held held = slot.held();
        boolean isStale = held != null && isStale(held);
        byte[] after = null;
        if (row != null && row.isPartial()) {
            if (held == null || isStale) {
                return false;
            }
            after = format.filled(row, held.row());
        } else if (row != null) {
            after = format.row(row);
        }
        byte[] before = held == null ? null : held.row();
        if (!Arrays.equals(before, after) || certain == Move.STAYS) {
            send(key, before != null && isStale ? format.stillShown(before, key) : before, after, cause);
        } else if (!isStale) {
            return true;
        }
        slot.set(after, session.number());
        return true;
    }

    /** Deletes every row. The function gives an event's {@code before} from the key and the row. */
    void clear(BiFunction<byte[], Mirror.Held, byte[]> shown, Cause cause, Runnable afterEach) {
        session.mirror().scan(note.id(), (key, held) -> {
            replace(key, shown.apply(key, held), null, cause);
            afterEach.run();
        });
    }

    void truncate(RowFormat format, Cause cause) {
        clear((key, held) -> isStale(held) ? format.stillShown(held.row(), key) : held.row(), cause, () -> {});
    }

    /** Deletes the rows that a finished copy has not found, and gives the others today's columns. */
    void settle(RowFormat format, boolean reshapes, Cause cause, Runnable afterEach) {
        session.mirror().scan(note.id(), (key, held) -> {
            if (isStale(held)) {
                replace(key, format.stillShown(held.row(), key), null, cause);
            } else if (reshapes) {
                format.reshaped(held.row()).ifPresent(now -> replace(key, held.row(), now, cause));
            }
            afterEach.run();
        });
    }

    private boolean isStale(Mirror.Held held) {
        return held.stamp() < note.staleBefore();
    }

    private void replace(byte[] key, byte[] before, byte @Nullable [] after, Cause cause) {
        send(key, before, after, cause);
        session.mirror().find(note.id(), key).set(after, session.number());
    }

    private void send(byte[] key, byte @Nullable [] before, byte @Nullable [] after, Cause cause) {
        sender.send(key, envelope.around(before, after, cause), after == null);
    }
}
