package io.penstock.sources.postgres.log;

import io.penstock.model.memory.HeapShare;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stream's messages since the last delivery, so that a reader with other tables can take over the connection. A new connection
 * would have the server decode its log again from the slot's restart point, which can be minutes back.
 */
final class Rewind {
    private static final long MAX_BYTES = HeapShare.REWIND.bytes();

    // The server describes a table only once on a connection.
    private final Map<Long, ByteBuffer> descriptions = new LinkedHashMap<>();
    private final Deque<ByteBuffer> given = new ArrayDeque<>();
    private final Deque<ByteBuffer> toGiveAgain = new ArrayDeque<>();
    private long givenBytes;
    private int ofOpenTransaction;
    private boolean possible;
    // This is false if none of the messages that were given is a description.
    private boolean hasDescription;

    /** This is called before the message is decoded. */
    void note(ByteBuffer message) {
        boolean open = ofOpenTransaction > 0 || PgOutputDecoder.isBegin(message);
        ofOpenTransaction = open && !PgOutputDecoder.isCommit(message) ? ofOpenTransaction + 1 : 0;
        given.add(message.duplicate());
        givenBytes += message.remaining();
        hasDescription |= PgOutputDecoder.isRelation(message);
        if (givenBytes > MAX_BYTES) {
            forgetAllBut(0);
            possible = false;
        }
    }

    /** No transaction that has ended is needed again. */
    void delivered() {
        possible = given.size() >= ofOpenTransaction;
        forgetAllBut(ofOpenTransaction);
    }

    /** Returns false before the first delivery, and when too much has come since the last. */
    boolean isPossible() {
        return possible;
    }

    /** Goes back to the last delivery. The tables' descriptions as of then come first, outside any transaction. */
    void goBack() {
        given.descendingIterator().forEachRemaining(toGiveAgain::addFirst);
        descriptions.values().forEach(toGiveAgain::addFirst);
        descriptions.clear();
        given.clear();
        givenBytes = 0;
        ofOpenTransaction = 0;
    }

    /** Returns null once the stream's own messages are next. */
    @Nullable
    ByteBuffer next() {
        return toGiveAgain.poll();
    }

    private void forgetAllBut(int newest) {
        if (newest == 0 && !hasDescription) {
            given.clear();
            givenBytes = 0;
        }
        hasDescription &= newest > 0;
        while (given.size() > newest) {
            ByteBuffer message = given.remove();
            givenBytes -= message.remaining();
            if (PgOutputDecoder.isRelation(message)) {
                descriptions.put(PgOutputDecoder.relationOf(message), message);
            }
        }
    }
}
