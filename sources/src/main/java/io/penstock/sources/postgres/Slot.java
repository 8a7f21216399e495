package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.Deadline;
import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pipeline's replication slot. */
final class Slot {
    /** A server notices a client that has gone only a little later. */
    private static final Duration RELEASE_WAIT = Duration.ofSeconds(5);

    private static final String STATE = """
            SELECT coalesce(database = current_database() AND plugin = 'pgoutput', false), active_pid, confirmed_flush_lsn,
                   wal_status = 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL,
                   (pg_current_wal_lsn() - restart_lsn)::bigint, safe_wal_size
            FROM pg_replication_slots s WHERE slot_name = ?
            """;

    /**
     * @param ours whether it is a pgoutput slot of this database
     * @param confirmedLsn null while it is being created
     */
    record State(
            boolean ours,
            @Nullable Integer activePid,
            @Nullable String confirmedLsn,
            boolean invalidated,
            @Nullable Long retainedBytes,
            @Nullable Long headroomBytes) {}

    private final Session session;
    private final String name;

    Slot(Session session, String name) {
        this.session = session;
        this.name = name;
    }

    Optional<State> state() throws SQLException {
        return session.queryFirst(
                STATE,
                row -> new State(
                        row.getBoolean(1),
                        row.getObject(2, Integer.class),
                        row.getString(3),
                        row.getBoolean(4),
                        row.getObject(5, Long.class),
                        row.getObject(6, Long.class)),
                name);
    }

    /** Waits until the transactions that are writing now have ended. Returns where the slot starts. */
    long create() throws SQLException {
        return PostgresPosition.parseLsn(
                session.text("SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')", name));
    }

    /** Returns whether there was one to drop. */
    boolean drop() throws SQLException {
        Optional<State> state = state();
        if (state.isEmpty() || !state.get().ours()) {
            return false;
        }
        // A start that was killed while it waited for older transactions leaves its backend waiting on.
        if (state.get().confirmedLsn() == null) {
            session.texts("SELECT pg_terminate_backend(?)", state.get().activePid());
        }
        requireIdle();
        session.texts("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?", name);
        return true;
    }

    void requireFreeToCreate(boolean restart) throws SQLException {
        Optional<State> state = state();
        if (state.isEmpty()) {
            return;
        }
        if (!restart || !state.get().ours()) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    ("Cannot start: the slot %1$s exists on %2$s, and this job has no record of it, so it may be another's."
                                    + " Choose another name. If its job is gone, run `penstock remove`, or SELECT pg_drop_replication_slot('%1$s');")
                            .formatted(name, session.endpoint()));
        }
        if (state.get().confirmedLsn() != null) {
            requireIdle();
        }
    }

    State requireUsable() throws SQLException {
        State state = state().filter(State::ours).orElseThrow(() -> lost("no longer exists"));
        if (state.invalidated()) {
            throw lost("was invalidated, and its log is gone (see max_slot_wal_keep_size)");
        }
        return state;
    }

    /** Returns where the slot stands. Past the LSN, the server would start from there without a word, and the gap would be lost. */
    long requireHolds(long lsn) throws SQLException {
        String confirmed = requireUsable().confirmedLsn();
        if (confirmed == null || PostgresPosition.parseLsn(confirmed) > lsn) {
            throw lost("was recreated or has moved on to %s, past the checkpoint's %s"
                    .formatted(confirmed, PostgresPosition.formatLsn(lsn)));
        }
        return PostgresPosition.parseLsn(confirmed);
    }

    PenstockException inUse() throws SQLException {
        return new PenstockException(
                ErrorCode.ALREADY_RUNNING,
                "Cannot use the slot %s on %s: server process %s is reading it. Stop the other job first."
                        .formatted(
                                name,
                                session.endpoint(),
                                state().map(State::activePid)
                                        .map(String::valueOf)
                                        .orElse("(now gone)")));
    }

    private void requireIdle() throws SQLException {
        Deadline deadline = Deadline.after(RELEASE_WAIT);
        while (state().map(State::activePid).isPresent()) {
            if (!deadline.pause()) {
                throw inUse();
            }
        }
    }

    private PenstockException lost(String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot resume: the slot %s on %s %s. %s"
                        .formatted(name, session.endpoint(), evidence, PenstockException.START_OVER));
    }
}
