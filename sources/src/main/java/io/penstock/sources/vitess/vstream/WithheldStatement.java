package io.penstock.sources.vitess.vstream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sources.mysql.binlog.GtidSet;
import java.util.Map;
import java.util.Optional;

/**
 * Fetches a statement that a tablet has withheld. Tablets send DDL only if its first table has a rule, but ALTER TABLE other EXCHANGE
 * PARTITION replaces all rows of its second. So the shard is asked once more for that one place, with a rule for every table.
 */
public final class WithheldStatement {
    // This is no key range, so the tablet fails the call at the next row instead of sending it.
    private static final Map<String, String> NO_ROW_OF_ANY_TABLE = Map.of("/.*", "only DDL is wanted");

    private WithheldStatement() {}

    /**
     * Returns the statement of the first group after the position. The result is empty if that is no DDL of the keyspace's, but a
     * grant or the like.
     */
    public static Optional<String> after(StreamSettings settings, String shard, GtidSet position) {
        StreamRequest request = new StreamRequest(
                settings.endpoint().database(), settings.tabletType(), Map.of(shard, position), NO_ROW_OF_ANY_TABLE);
        Deadline deadline = Deadline.after(settings.stallTimeout());
        try (VStream stream = new VStream(settings, request)) {
            while (!deadline.hasPassed() && !Thread.currentThread().isInterrupted()) {
                for (StreamEvent event : stream.next()) {
                    if (event.type == StreamEvent.Type.DDL) {
                        return Optional.of(event.statement);
                    } else if (event.type == StreamEvent.Type.WITHHELD) {
                        return Optional.empty();
                    }
                }
            }
        } catch (PenstockException e) {
            // The failure at the next row can overtake the statement.
            if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
        }
        throw new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot read the stream of %s: the shard %s has not sent a statement that it was asked for again. Check its tablets."
                        .formatted(settings.endpoint(), shard));
    }
}
