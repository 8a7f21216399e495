package io.penstock.sources.postgres.log;

import static io.penstock.sources.postgres.position.PostgresPosition.formatLsn;
import static io.penstock.sources.postgres.position.PostgresPosition.parseLsn;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.CopyMessages;
import io.penstock.dialects.postgres.PostgresSql;
import java.io.IOException;
import java.sql.SQLException;
import java.util.UUID;
import org.postgresql.PGConnection;

/** A temporary copy of the slot, which the server's SQL functions decode a batch at a time. It goes with its session. */
final class SlotCopy {
    // The process shows that this session has reached the same server as the stream.
    private static final String CREATE =
            "SELECT pg_copy_logical_replication_slot(slot_name, ?, true) FROM pg_replication_slots WHERE slot_name = ? AND active_pid = ?";

    private static final String CHANGES =
            "pg_logical_slot_get_binary_changes(%s, '%s', %s, 'proto_version', '1', 'publication_names', %s)";

    private final Session session;
    private final String name =
            "penstock_backlog_" + UUID.randomUUID().toString().replace("-", "");
    private final String publication;
    private long lsn;
    private long restartLsn;

    /** Its first batch begins just after the commit that ends at the LSN. */
    SlotCopy(Session session, StreamSource source, int senderPid, long afterLsn) throws SQLException {
        this.session = session;
        this.publication = PostgresSql.quote(source.publication());
        if (session.texts(CREATE, name, source.slot(), senderPid).isEmpty()) {
            throw new SQLException("the slot is not being streamed on this server");
        }
        source.prepare(session);
        session.execute("SELECT count(*) FROM " + changes(afterLsn, "NULL"));
        look();
        if (lsn != afterLsn) {
            throw new SQLException(
                    "the slot's copy stands at %s, and not at %s".formatted(formatLsn(lsn), formatLsn(afterLsn)));
        }
    }

    /** Every transaction that committed before it has been read. */
    long lsn() {
        return lsn;
    }

    /** How much log the server reads again, before it comes to the next batch. */
    long rereadBytes() {
        return lsn - restartLsn;
    }

    /** Reads whole transactions, until it has reached the LSN or has so many messages. Returns how many it has. */
    long read(long upToLsn, long messages, MessageSpool into) throws SQLException, IOException {
        String sql = "COPY (SELECT data FROM %s) TO STDOUT (FORMAT binary)"
                .formatted(changes(upToLsn, Long.toString(messages)));
        long count = into.fill(new CopyMessages(
                session,
                session.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql)));
        look();
        return count;
    }

    private String changes(long upToLsn, String messages) {
        return CHANGES.formatted(
                PostgresSql.literal(name), formatLsn(upToLsn), messages, PostgresSql.literal(publication));
    }

    private void look() throws SQLException {
        long[] found = session.queryOne(
                "SELECT confirmed_flush_lsn, coalesce(restart_lsn, '0/0') FROM pg_replication_slots WHERE slot_name = ?",
                row -> new long[] {parseLsn(row.getString(1)), parseLsn(row.getString(2))},
                name);
        lsn = found[0];
        restartLsn = found[1];
    }
}
