package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.codec.Digest;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a lineage's writers among the server's sessions. One has no name that an ordinary account can read, but it can hold a named lock. */
public final class MysqlWriterSessions {
    private static final String HOLDS_LOCK = "is_used_lock(concat(?, id)) = id";

    private final Session session;
    private @Nullable String unannounced;

    public MysqlWriterSessions(Session session) {
        this.session = session;
    }

    public void mark(String lineage) throws SQLException {
        session.texts("SELECT get_lock(concat(?, connection_id()), 0)", nameOf(lineage));
        unannounced = nameOf(lineage);
        announce();
    }

    /** Another account cannot list our connections, but it can see a lock with a fixed name. One writer at a time has that. */
    public void announce() throws SQLException {
        if (unannounced != null && session.holds("SELECT get_lock(?, 0)", unannounced)) {
            unannounced = null;
        }
    }

    public boolean exist(String lineage) throws SQLException {
        return session.holds("SELECT is_used_lock(?) IS NOT NULL", nameOf(lineage))
                || !idsOf(List.of(lineage)).isEmpty();
    }

    public boolean areAtWork(String lineage) throws SQLException {
        return session.holds(
                "SELECT count(*) > 0 FROM information_schema.processlist WHERE command = 'Query' AND " + HOLDS_LOCK,
                nameOf(lineage));
    }

    public void end(List<String> lineages) throws SQLException {
        for (long id : idsOf(lineages)) {
            try {
                session.execute("KILL CONNECTION " + id);
            } catch (SQLException e) {
                if (!MysqlErrors.is(e, MysqlErrors.UNKNOWN_THREAD)) {
                    throw e;
                }
            }
        }
    }

    private List<Long> idsOf(List<String> lineages) throws SQLException {
        return session.query(
                "SELECT id FROM information_schema.processlist WHERE "
                        + String.join(" OR ", Collections.nCopies(lineages.size(), HOLDS_LOCK)),
                row -> row.getLong(1),
                lineages.stream().map(MysqlWriterSessions::nameOf).toArray());
    }

    private static String nameOf(String lineage) {
        return "penstock " + Digest.hex(List.of(lineage)) + " ";
    }
}
