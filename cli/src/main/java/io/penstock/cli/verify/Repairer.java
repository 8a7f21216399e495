package io.penstock.cli.verify;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAudit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes the source's rows over wrong ones. The job first learns not to rely on what it knows of those keys: from then on each of
 * their changes replaces or deletes the whole row. So whatever a repair writes, a newer change wins and cannot fail on it.
 */
final class Repairer {
    private static final long PIECE_BYTES = HeapShare.READ_BACK.bytes();

    /** This is short, because the job waits meanwhile. */
    private static final Duration HIDDEN_COMMIT_WAIT = Duration.ofSeconds(5);

    private final SourceAndTarget ends;
    private final Duration timeout;
    private @Nullable String obstacle;

    Repairer(SourceAndTarget ends, Duration timeout) {
        this.ends = ends;
        this.timeout = timeout;
    }

    /** Returns why some row was not written. */
    Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** A row that has changed since it was last seen is left to the job. */
    void repair(TablePair table, List<Suspect> suspects) {
        ends.target().mark(table.plan(), suspects.stream().map(Suspect::key).toList());
        long epoch = ends.job().progress().epoch();
        Deadline deadline = Deadline.after(timeout);
        // Changes that the job read before it had the marks must be on the target first.
        if (ends.job().await(deadline, ends.target()::marksAreHeard) == JobFollower.Outcome.TIMED_OUT
                || ends.job().catchUp(deadline) == JobFollower.Outcome.TIMED_OUT) {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot repair %s: the job has not answered in time. See `penstock status FILE`."
                            .formatted(table.plan().name()));
        }
        writeWhatFits(table, suspects.stream().filter(Suspect::isDifference).toList(), epoch);
    }

    /** Replaces all rows of a copy-only table, which the job leaves alone. */
    void copyAgain(TablePair table) {
        try (TargetAudit.RepairTransaction repair = ends.target().beginRepair(table.plan())) {
            repair.clear();
            insert(table::wholeRows, repair);
            repair.commit();
        }
    }

    /** Rows that swap their unique values go in together, so they are parted only after a refusal. */
    private void writeWhatFits(TablePair table, List<Suspect> suspects, long epoch) {
        try {
            write(table, suspects, epoch);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.TARGET_REJECTED && e.code() != ErrorCode.UNFIT_VALUE) {
                throw e;
            } else if (suspects.size() <= 1) {
                obstacle = e.sentence();
            } else {
                writeWhatFits(table, suspects.subList(0, suspects.size() / 2), epoch);
                writeWhatFits(table, suspects.subList(suspects.size() / 2, suspects.size()), epoch);
            }
        }
    }

    private void write(TablePair table, List<Suspect> suspects, long epoch) {
        try (TargetAudit.RepairTransaction repair = ends.target().beginRepair(table.plan())) {
            Progress stored = repair.progress();
            if (!ends.target().marksAreHeard()
                    && (stored.epoch() != epoch || ends.target().hasWriter(stored.lineage()))) {
                obstacle = "The job was starting.";
                return;
            } else if (!ends.source().awaitHiddenCommits(Deadline.after(HIDDEN_COMMIT_WAIT))) {
                obstacle = "The source has synchronous standbys, and a transaction there stayed open.";
                return;
            }
            List<Suspect> unchanged =
                    unchanged(table, TablePair.Side.SOURCE, unchanged(table, TablePair.Side.TARGET, suspects));
            repair.delete(List.copyOf(keysOn(TablePair.Side.TARGET, unchanged)));
            insert(rows -> table.wholeRows(keysOn(TablePair.Side.SOURCE, unchanged), rows), repair);
            // A stopped job has older changes to apply yet, and must not take the result for the source's at one
            // commit.
            repair.setHorizon(ends.job().horizonAfter(stored));
            repair.commit();
        }
    }

    private static void insert(Consumer<Consumer<Row>> reader, TargetAudit.RepairTransaction repair) {
        List<Row> piece = new ArrayList<>();
        AtomicLong bytes = new AtomicLong();
        reader.accept(row -> {
            piece.add(row);
            if (bytes.addAndGet(row.heapBytes()) >= PIECE_BYTES) {
                repair.insert(piece);
                piece.clear();
                bytes.set(0);
            }
        });
        repair.insert(piece);
    }

    private static List<Suspect> unchanged(TablePair table, TablePair.Side side, List<Suspect> suspects) {
        Map<RowKey, Row> now =
                table.summaries(side, suspects.stream().map(Suspect::key).collect(Collectors.toSet()));
        return suspects.stream()
                .filter(suspect -> Objects.equals(now.get(suspect.key()), suspect.last(side)))
                .toList();
    }

    private static Set<RowKey> keysOn(TablePair.Side side, List<Suspect> suspects) {
        return suspects.stream()
                .filter(suspect -> suspect.last(side) != null)
                .map(Suspect::key)
                .collect(Collectors.toSet());
    }
}
