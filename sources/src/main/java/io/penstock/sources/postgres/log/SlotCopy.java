package io.penstock.sources.postgres.log;

import static io.penstock.sources.postgres.position.PostgresPosition.formatLsn;
import static io.penstock.sources.postgres.position.PostgresPosition.parseLsn;
import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyMessages;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.table.RowSize;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** A session with a temporary copy of a slot, from which the server's SQL function decodes one batch. The slot goes with the session. */
final class SlotCopy implements AutoCloseable {
    // The process shows that this session has reached the same server as the one that has the slot.
    private static final String CREATE =
            "SELECT pg_copy_logical_replication_slot(slot_name, ?, true) FROM pg_replication_slots WHERE slot_name = ? AND active_pid = ?";

    private static final String BATCH = """
            COPY (SELECT data FROM pg_logical_slot_get_binary_changes(%s, '%s', %d, 'proto_version', '1', 'publication_names', %s))
            TO STDOUT (FORMAT binary)""";

    private static final int COPY_HEADER_BYTES = 19;
    /** A row of a binary COPY begins with its number of columns, and its one column's length. */
    private static final int ROW_HEADER_BYTES = Short.BYTES + Integer.BYTES;

    /** A slot, and the server's process that has it. */
    record Held(String slot, int pid) {}

    /** @param rereadBytes how much log the server reads again, before it comes to the LSN */
    record Place(long lsn, long rereadBytes) {}

    private final Session session;
    private final StreamSource source;
    private final Held held;
    private boolean hasSlot;
    private @Nullable CopyMessages rows;
    // This is what is left of the first row, which comes with the COPY's header.
    private int firstRowBytes;

    private SlotCopy(Session session, StreamSource source) throws SQLException {
        this.session = session;
        this.source = source;
        this.held = new Held(
                "penstock_backlog_" + UUID.randomUUID().toString().replace("-", ""),
                session.queryOne("SELECT pg_backend_pid()", row -> row.getInt(1)));
        source.prepare(session);
    }

    static SlotCopy open(Endpoint endpoint, StreamSource source) {
        Session session = PostgresConnector.decoding(endpoint);
        return session.handTo("set up the connection", () -> new SlotCopy(session, source));
    }

    Held held() {
        return held;
    }

    long sendableLsn() throws SQLException {
        return new Failover(session).sendableLsn();
    }

    /** Takes the place of the copy that it had. */
    Place copy(Held original) throws SQLException {
        if (hasSlot) {
            session.texts("SELECT pg_drop_replication_slot(?)", held.slot());
        }
        hasSlot = !session.texts(CREATE, held.slot(), original.slot(), original.pid())
                .isEmpty();
        if (!hasSlot) {
            throw new SQLException("the slot is not in use on this server");
        }
        return place();
    }

    /** Returns once the server has decoded whole transactions up to the LSN, or so many messages. It then holds them until they are read. */
    void decode(long upToLsn, long messages) throws SQLException {
        String sql = BATCH.formatted(
                PostgresSql.literal(held.slot()),
                formatLsn(upToLsn),
                messages,
                PostgresSql.literal(PostgresSql.quote(source.publication())));
        rows = new CopyMessages(
                session,
                session.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql));
        firstRowBytes = rows.next() - COPY_HEADER_BYTES;
        rows.skip(COPY_HEADER_BYTES);
    }

    /** Returns the batch's next message; null after its last. */
    @Nullable
    ByteBuffer next() throws SQLException {
        CopyMessages wire = requireNonNull(rows);
        int length = firstRowBytes > 0 ? firstRowBytes : wire.next();
        firstRowBytes = 0;
        if (length < ROW_HEADER_BYTES) {
            // This is the COPY's trailer.
            wire.skip(length);
            if (wire.next() != CopyMessages.END) {
                throw PgOutputDecoder.unreadable("a batch goes on after its end");
            }
            return null;
        } else if (length > RowSize.MAX_BYTES) {
            wire.skip(ROW_HEADER_BYTES);
            return OversizedChange.read(wire, length - ROW_HEADER_BYTES);
        }
        return ByteBuffer.wrap(wire.read(length)).position(ROW_HEADER_BYTES);
    }

    /** Returns the place before which every committed transaction has been decoded. It is asked between batches. */
    Place place() throws SQLException {
        return session.queryOne(
                "SELECT confirmed_flush_lsn, (confirmed_flush_lsn - coalesce(restart_lsn, '0/0'))::bigint FROM pg_replication_slots WHERE slot_name = ?",
                row -> new Place(parseLsn(row.getString(1)), row.getLong(2)),
                held.slot());
    }

    /** Any thread may call this. */
    @Override
    public void close() {
        session.abort();
    }
}
