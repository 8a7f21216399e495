package io.penstock.sources.postgres.log;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.PostgresPosition.Commit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that stored positions belong to this server's history. A promotion starts a new timeline, which says where
 * it forked. A server that is put back from a disk snapshot does not: it keeps its timeline and its slot, and writes the
 * same LSNs again. So the stream starts where the slot stands, and on reaching each position it must have brought the
 * same last commit as the position remembers.
 */
final class HistoryCheck {
    private final Endpoint endpoint;
    private final Map<Integer, Long> switchPoints;
    private final List<PostgresPosition> unproven = new ArrayList<>();
    private long slotLsn;
    private @Nullable Commit lastCommit;

    /** @param switchPoints the LSN at which each earlier timeline was left */
    HistoryCheck(Endpoint endpoint, Map<Integer, Long> switchPoints) {
        this.endpoint = endpoint;
        this.switchPoints = switchPoints;
    }

    /** Refuses what can be told at once, and keeps the rest of the proof for the stream. */
    void expect(PostgresPosition stored, PostgresPosition server) {
        if (!stored.systemId().equals(server.systemId())) {
            throw foreign(stored, "is another server (system %s)".formatted(server.systemId()));
        }
        if (server.timeline() == PostgresPosition.ANY_TIMELINE && stored.lsn() > server.lsn()) {
            // After a restart, it answers queries before it has replayed all that it once had.
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot resume at %s yet: the source %s is a standby that has replayed only up to %s. Let it catch up."
                            .formatted(stored.text(), endpoint, PostgresPosition.formatLsn(server.lsn())));
        }
        boolean mayHaveForked = stored.timeline() != server.timeline()
                && stored.timeline() != PostgresPosition.ANY_TIMELINE
                && server.timeline() != PostgresPosition.ANY_TIMELINE;
        Long end = mayHaveForked ? switchPoints.get(stored.timeline()) : Long.valueOf(server.lsn());
        if (end == null || stored.lsn() > end) {
            throw foreign(stored, "was restored or promoted from an earlier point, and is at " + server.text());
        }
        unproven.add(stored);
    }

    /** Queries on the old primary can have seen commits that the new one never got, whose rows no event would take back. */
    void requireNotForkedBefore(PostgresPosition horizon) {
        Long end = switchPoints.get(horizon.timeline());
        if (end != null && horizon.lsn() > end) {
            throw new PenstockException(
                    ErrorCode.POSITION_LOST,
                    "Cannot resume: the source %s was promoted at %s, while the pipeline was not live, so rows may have been read that it never had. %s"
                            .formatted(endpoint, PostgresPosition.formatLsn(end), PenstockException.START_OVER));
        }
    }

    void streamStartsAt(long lsn) {
        slotLsn = lsn;
    }

    /** Notes a stream that has already brought everything up to the position. */
    void streamGoesOnFrom(PostgresPosition reached) {
        slotLsn = reached.lsn();
        lastCommit = reached.lastCommit();
    }

    /** Until the history is proven, the slot must stay where it is, or the evidence would be gone after a restart. */
    boolean isProven() {
        return unproven.isEmpty();
    }

    /** A transaction on our tables has arrived. */
    void committed(Commit commit) {
        reached(commit.endLsn() - 1);
        lastCommit = commit;
        reached(commit.endLsn());
    }

    /** Every commit up to the LSN has arrived. */
    void reached(long lsn) {
        for (Iterator<PostgresPosition> waiting = unproven.iterator(); waiting.hasNext(); ) {
            PostgresPosition stored = waiting.next();
            if (stored.lsn() <= lsn) {
                Commit remembered = stored.lastCommit();
                boolean same = lastCommit == null
                        ? (remembered == null || remembered.endLsn() <= slotLsn)
                        : lastCommit.equals(remembered);
                if (!same) {
                    throw foreign(
                            stored,
                            "was restored from an earlier point, and has other transactions up to there than those that were read");
                }
                waiting.remove();
            }
        }
    }

    private PenstockException foreign(PostgresPosition stored, String evidence) {
        return new PenstockException(
                ErrorCode.POSITION_LOST,
                "Cannot resume at %s: the source %s %s. %s"
                        .formatted(stored.text(), endpoint, evidence, PenstockException.START_OVER));
    }
}
