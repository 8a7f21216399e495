package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pipeline's replication slot. */
public final class Slot {
    /** A server notices a client that has gone only a little later. */
    private static final Duration RELEASE_WAIT = Duration.ofSeconds(5);

    // Through JSON, because older servers lack some of these columns.
    private static final String STATE = """
            SELECT coalesce(database = current_database() AND plugin = 'pgoutput', false), active_pid, confirmed_flush_lsn,
                   coalesce(j ->> 'invalidation_reason',
                     CASE WHEN j ->> 'conflicting' = 'true' THEN 'conflict' WHEN wal_status = 'lost' THEN 'wal_removed' END),
                   CASE WHEN restart_lsn IS NOT NULL THEN greatest(?::pg_lsn - restart_lsn, 0)::bigint END, safe_wal_size, j ->> 'failover' = 'true', j ->> 'synced' = 'true' AND pg_is_in_recovery()
            FROM pg_replication_slots s, to_jsonb(s) AS j WHERE slot_name = ?
            """;

    private static final Map<String, String> INVALIDATIONS = Map.of(
            "wal_removed", "its log is gone (see max_slot_wal_keep_size)",
            "rows_removed",
                    "the primary has vacuumed catalog rows that it needs (see hot_standby_feedback and primary_slot_name)",
            "wal_level_insufficient", "the primary's wal_level is no longer logical",
            "idle_timeout", "was unused for too long (see idle_replication_slot_timeout)",
            "conflict",
                    "conflicts with recovery (see hot_standby_feedback, primary_slot_name and the primary's wal_level)");

    /**
     * What the server says of the slot.
     *
     * @param ours whether it is a pgoutput slot of this database
     * @param confirmedLsn null while it is being created
     * @param invalidation the server's word for why it is of no more use
     * @param awaitsPromotion whether it is a standby's copy of a failover slot
     */
    public record State(
            boolean ours,
            @Nullable Integer activePid,
            @Nullable String confirmedLsn,
            @Nullable String invalidation,
            @Nullable Long retainedBytes,
            @Nullable Long headroomBytes,
            boolean failover,
            boolean awaitsPromotion) {

        /** Returns null while the slot is of use. */
        public @Nullable String loss() {
            return invalidation == null
                    ? null
                    : "was invalidated, and "
                            + INVALIDATIONS.getOrDefault(invalidation, "the reason is " + invalidation);
        }
    }

    private final Session session;
    private final String name;

    public Slot(Session session, String name) {
        this.session = session;
        this.name = name;
    }

    public Optional<State> state() throws SQLException {
        return session.queryFirst(
                STATE,
                row -> new State(
                        row.getBoolean(1),
                        row.getObject(2, Integer.class),
                        row.getString(3),
                        row.getString(4),
                        row.getObject(5, Long.class),
                        row.getObject(6, Long.class),
                        row.getBoolean(7),
                        row.getBoolean(8)),
                PostgresPosition.formatLsn(PostgresPosition.readableEnd(session)),
                name);
    }

    /** Waits until the transactions that are writing now have ended. Returns where the slot starts. */
    public long create() throws SQLException {
        return PostgresPosition.parseLsn(session.text(
                "SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput'%s)"
                        .formatted(new Failover(session).isWanted() ? ", failover => true" : ""),
                name));
    }

    /** Returns null if the slot is a failover slot just where it should be. An older release made none. */
    @Nullable
    Boolean failoverToSet() throws SQLException {
        Failover failover = new Failover(session);
        boolean wanted = failover.isWanted();
        return (failover.isPossible() && requireUsable().failover() != wanted) ? wanted : null;
    }

    /** Returns whether there was a slot to drop. */
    public boolean drop() throws SQLException {
        Optional<State> state = state();
        if (state.isEmpty() || !state.get().ours() || state.get().awaitsPromotion()) {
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

    public void requireFreeToCreate(boolean restart) throws SQLException {
        Optional<State> state = state();
        if (state.isEmpty()) {
            return;
        }
        if (!restart || !state.get().ours() || state.get().awaitsPromotion()) {
            throw new PenstockException(
                    ErrorCode.NAME_IN_USE,
                    ("Cannot start: the slot %1$s exists on %2$s, and this job has no record of it, so it may be another's."
                                    + " Choose another name. If its job is gone, run `penstock remove FILE`, or SELECT pg_drop_replication_slot('%1$s');")
                            .formatted(name, session.endpoint()));
        }
        if (state.get().confirmedLsn() != null) {
            requireIdle();
        }
    }

    public State requireUsable() throws SQLException {
        State state = state().filter(State::ours).orElseThrow(() -> lost("no longer exists"));
        String loss = state.loss();
        if (loss != null) {
            throw lost(loss);
        } else if (state.awaitsPromotion()) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot use the slot %s on %s yet: it is a standby's copy of the primary's. Promote the standby, or point the source at the primary."
                            .formatted(name, session.endpoint()));
        }
        return state;
    }

    /** Returns where the slot stands. Past the LSN, the server would start from there without a word, and the gap would be lost. */
    long requireHolds(long lsn) throws SQLException {
        String confirmed = requireUsable().confirmedLsn();
        if (confirmed == null || PostgresPosition.parseLsn(confirmed) > lsn) {
            throw lost(
                    "was recreated or has moved on to %s, past the checkpoint's %s. If a newer job has taken the pipeline over, leave this one stopped"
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
