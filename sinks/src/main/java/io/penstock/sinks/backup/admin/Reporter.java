package io.penstock.sinks.backup.admin;

import io.penstock.backup.Backup;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.model.stream.Move;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Report}. Without a target it is stored about once a second; with one, once, when the backup has come as far as that. */
public final class Reporter {

    private final Backup backup;
    private final boolean alone;
    private final Map<Move, Long> moves = new EnumMap<>(Move.class);
    private Report stored;
    // These are the positions that the other sinks had at the start, or null once they have been reported as reached.
    private @Nullable List<Position> awaited;
    private long epoch;
    private long copiedRows;
    private boolean inCopy;
    private Deadline due = Deadline.after(Duration.ZERO);

    public Reporter(Backup backup, String lineage, boolean alone) {
        this.backup = backup;
        this.alone = alone;
        this.stored = alone ? Report.read(backup, lineage) : Report.blank(lineage);
        this.epoch = stored.epoch();
        moves.putAll(Map.of(Move.IN, stored.movedIn(), Move.OUT, stored.movedOut(), Move.STAYS, stored.updated()));
    }

    public void copied(long rows) {
        copiedRows = rows;
        if (alone && due.hasPassed()) {
            store(Phase.COPYING, null, 0);
        }
    }

    public void resumed(long newEpoch, long rowsCopied, List<Position> sinkPositions) {
        awaited = sinkPositions;
        epoch = newEpoch;
        copiedRows = Math.max(rowsCopied, stored.copiedRows());
        due = Deadline.after(Duration.ZERO);
    }

    public void recopied() {
        copiedRows++;
    }

    /** Says whether the new rows that follow count as copied, as they do in the copy of linked tables. */
    public void countAsCopied(boolean isCopy) {
        inCopy = isCopy;
    }

    public void moved(Move move) {
        if (inCopy && move == Move.IN) {
            copiedRows++;
        } else if (alone) {
            moves.merge(move, 1L, Long::sum);
        }
    }

    public void reached(Position position, boolean live, long currentAsOfMillis, boolean atOnce) {
        if (alone
                ? atOnce || due.hasPassed()
                : awaited != null && awaited.stream().allMatch(position::contains)) {
            awaited = null;
            store(live ? Phase.LIVE : Phase.CATCHING_UP, position.text(), currentAsOfMillis);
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
        if (!report.equals(stored)) {
            report.write(backup);
            stored = report;
            due = Deadline.after(BackupSettings.REPORT_INTERVAL);
        }
    }
}
