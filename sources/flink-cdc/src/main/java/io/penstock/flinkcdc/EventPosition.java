package io.penstock.flinkcdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;

/** The last event's place in the log. It is only shown to users: the connector keeps the position that counts. */
record EventPosition(String text) implements Position {
    static Transaction leadingTo(TableEvent.Origin origin) {
        return new Transaction(
                origin.position().getBytes(UTF_8), origin.transaction().commitMillis(), 0, 0);
    }

    @Override
    public Position plus(Transaction transaction) {
        return new EventPosition(new String(transaction.mark(), UTF_8));
    }

    @Override
    public boolean contains(Transaction transaction) {
        return contains(plus(transaction));
    }

    /** Places in a connector's log have no known order. */
    @Override
    public boolean contains(Position other) {
        return equals(other);
    }
}
