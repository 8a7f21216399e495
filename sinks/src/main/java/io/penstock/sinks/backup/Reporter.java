package io.penstock.sinks.backup;

import io.penstock.backup.Backup;
import io.penstock.model.Deadline;
import io.penstock.model.Phase;
import io.penstock.model.stream.Move;
import io.penstock.sinks.SinkPosition;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Report} of a job that has no target, and stores it about once a second. */
final class Reporter {

    private final Backup backup;
    private final boolean wanted;
    private final Map<Move, Long> moves = new EnumMap<>(Move.class);
    private Report stored;
    private long epoch;
    private long copiedRows;
    private Deadline due = Deadline.after(Duration.ZERO);

    Reporter(Backup backup, String lineage, boolean wanted) {
        this.backup = backup;
        this.wanted = wanted;
        this.stored = wanted ? Report.read(backup, lineage) : Report.blank(lineage);
        this.epoch = stored.epoch();
        moves.putAll(Map.of(Move.IN, stored.movedIn(), Move.OUT, stored.movedOut(), Move.STAYS, stored.updated()));
    }

    void copied(long rows) {
        copiedRows = rows;
        if (due.hasPassed()) {
            store(Phase.COPYING, null, 0);
        }
    }

    void resumed(long newEpoch, long rowsCopied) {
        epoch = newEpoch;
        copiedRows = Math.max(rowsCopied, stored.copiedRows());
        due = Deadline.after(Duration.ZERO);
    }

    void moved(Move move) {
        if (wanted) {
            moves.merge(move, 1L, Long::sum);
        }
    }

    void reached(SinkPosition standing, long currentAsOfMillis, boolean atOnce) {
        if (wanted && (atOnce || due.hasPassed())) {
            store(
                    standing.isLive() ? Phase.LIVE : Phase.CATCHING_UP,
                    standing.position().text(),
                    currentAsOfMillis);
        }
    }

    private void store(Phase phase, @Nullable String position, long currentAsOfMillis) {
        Report report = new Report(
                Report.FORMAT,
                stored.lineage(),
                epoch,
                phase.label(),
                position,
                currentAsOfMillis,
                copiedRows,
                moves.getOrDefault(Move.IN, 0L),
                moves.getOrDefault(Move.OUT, 0L),
                moves.getOrDefault(Move.STAYS, 0L));
        if (wanted && !report.equals(stored)) {
            report.write(backup);
            stored = report;
            due = Deadline.after(BackupSettings.REPORT_INTERVAL);
        }
    }
}
