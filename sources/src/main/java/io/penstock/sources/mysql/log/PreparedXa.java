package io.penstock.sources.mysql.log;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.mysql.rows.RowSpool;
import io.penstock.sources.mysql.shared.position.BinlogCursor;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The XA transactions that the log has prepared and not yet decided. */
final class PreparedXa implements AutoCloseable {
    private static final int MAX_PREPARED = 2000;

    /** @param before from where its rows can be read again */
    private record Waiting(RowSpool rows, BinlogCursor before) {}

    // These are in the log's order.
    private final Map<String, Waiting> withRows = new LinkedHashMap<>();
    private final Set<String> empty;
    private final boolean awaitsTables;

    /** While a table is awaited none counts as empty, since its rows may be among them. */
    PreparedXa(List<String> empty, boolean awaitsTables) {
        this.awaitsTables = awaitsTables;
        this.empty = new LinkedHashSet<>(empty);
    }

    /** Takes the rows over. */
    void prepare(String id, RowSpool rows, BinlogCursor before) {
        if (withRows.size() + empty.size() >= MAX_PREPARED) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_LOG,
                    "Cannot read the binlog: over %d XA transactions are prepared at once. Commit or roll back those that were forgotten. %s"
                            .formatted(MAX_PREPARED, PenstockException.START_OVER));
        }
        if (rows.size() == 0 && !awaitsTables) {
            rows.close();
            empty.add(id);
        } else {
            rows.park();
            withRows.put(id, new Waiting(rows, before));
        }
    }

    boolean knows(String id) {
        return empty.contains(id) || withRows.containsKey(id);
    }

    /** Forgets the transaction, and hands its rows over if it has any. */
    @Nullable
    RowSpool decide(String id) {
        empty.remove(id);
        Waiting waiting = withRows.remove(id);
        return waiting == null ? null : waiting.rows();
    }

    /** Returns where a restart must begin, to have the waiting rows again. */
    Optional<BinlogCursor> oldest() {
        return withRows.values().stream().findFirst().map(Waiting::before);
    }

    List<String> emptyOnes() {
        return List.copyOf(empty);
    }

    @Override
    public void close() {
        withRows.values().forEach(waiting -> waiting.rows().close());
    }
}
