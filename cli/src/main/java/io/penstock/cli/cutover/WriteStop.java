package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Tells, by the job's count of writes, that the application has stopped writing and stays so. Without a job, the verification alone must tell. */
final class WriteStop {
    private static final Duration POLL = Duration.ofMillis(100);

    private final SourceAndTarget ends;
    private final Duration timeout;
    private final Duration quiet;
    private final Cutover.Listener listener;
    private long writes;
    private long beganNanos = System.nanoTime();

    /** Is called when the user has been asked to stop the writes. */
    WriteStop(SourceAndTarget ends, Duration timeout, Duration quiet, Cutover.Listener listener) {
        this.ends = ends;
        this.timeout = timeout;
        this.quiet = quiet;
        this.listener = listener;
        this.writes = ends.job().writes();
    }

    /** Waits for the writes to stop, and does the work again and again meanwhile. */
    void await(List<TablePlan> tables, Runnable work) {
        Deadline deadline = Deadline.after(timeout);
        do {
            awaitQuiet(deadline, work);
            awaitOpenWriters(tables.stream().map(TablePlan::name).toList());
            ends.requireCurrent(timeout);
        } while (ends.job().writes() != writes);
    }

    /** Returns the time since the last write that was seen, or else since the user was asked. */
    Duration length() {
        return Duration.ofNanos(System.nanoTime() - beganNanos);
    }

    void requireStillQuiet() {
        ends.requireCurrent(timeout);
        requireNoWrites();
    }

    void requireNoWrites() {
        if (ends.job().writes() != writes) {
            throw changedMeanwhile();
        }
    }

    static PenstockException changedMeanwhile() {
        return new PenstockException(
                ErrorCode.STILL_WRITING,
                "Cannot cut over: more rows in scope have changed at the source meanwhile. Stop whatever writes them, and run again.");
    }

    private void awaitQuiet(Deadline deadline, Runnable work) {
        Deadline silence = Deadline.after(quiet);
        long lastLookNanos = System.nanoTime();
        while (true) {
            long lookNanos = System.nanoTime();
            long now = ends.job().writes();
            if (now != writes) {
                if (deadline.hasPassed()) {
                    throw stillWriting("rows in scope are still changing at the source. Stop whatever writes them");
                }
                writes = now;
                beganNanos = lastLookNanos;
                silence = Deadline.after(quiet);
            }
            lastLookNanos = lookNanos;
            if (silence.hasPassed() || !ends.job().isRunning()) {
                if (listener.hasConfirmed()) {
                    return;
                } else if (deadline.hasPassed()) {
                    throw stillWriting("you have not confirmed that writes have stopped. Raise --timeout if need be");
                }
            }
            work.run();
            Deadline.rest(POLL);
        }
    }

    private PenstockException stillWriting(String evidence) {
        return new PenstockException(
                ErrorCode.STILL_WRITING,
                "Cannot cut over: after %d s, %s, and run again.".formatted(timeout.toSeconds(), evidence));
    }

    /** A transaction that committed after the job had stopped would be lost to the target. */
    private void awaitOpenWriters(List<TableName> tables) {
        Set<String> open = new TreeSet<>(ends.source().openWriters(tables));
        Deadline deadline = Deadline.after(timeout);
        if (!open.isEmpty()) {
            listener.step("Waiting for the source's open %s."
                    .formatted(open.iterator().next()));
        }
        while (!open.isEmpty()) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.STILL_WRITING,
                        "Cannot cut over: the source's %s is still open, and may have changed rows in scope. End it, and run again."
                                .formatted(open.iterator().next()));
            }
            open.retainAll(ends.source().openWriters(tables));
        }
    }
}
