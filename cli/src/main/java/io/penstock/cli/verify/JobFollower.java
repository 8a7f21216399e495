package io.penstock.cli.verify;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.position.Position;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.ProgressReader;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the job from outside, by its progress row. */
public final class JobFollower {
    /** A job that restarts is without a connection for a moment. */
    private static final Duration ABSENCE = Duration.ofSeconds(3);

    private static final Duration PRESENCE_INTERVAL = Duration.ofMillis(200);
    private static final Duration POLL = Duration.ofMillis(10);

    public enum Outcome {
        REACHED,
        NO_JOB,
        TIMED_OUT
    }

    private final SourceAdmin source;
    private final Position.Format positions;
    private final ProgressReader target;
    private final Predicate<String> hasWriter;
    private final BooleanSupplier runsHere;
    private @Nullable Deadline absent;

    /** The predicate takes a lineage. The supplier knows of a job that has yet to connect. */
    JobFollower(
            SourceAdmin source,
            Position.Format positions,
            ProgressReader target,
            Predicate<String> hasWriter,
            BooleanSupplier runsHere) {
        this.hasWriter = hasWriter;
        this.source = source;
        this.positions = positions;
        this.target = target;
        this.runsHere = runsHere;
    }

    public Progress progress() {
        return target.progress()
                .orElseThrow(
                        () -> new PenstockException(
                                ErrorCode.NOT_RUNNING,
                                "Cannot compare the target with the source: the pipeline has not run there. Start it with `penstock run FILE`. A one-off copy cannot be compared, since the source has moved on."));
    }

    public long writes() {
        return progress().writes();
    }

    public boolean isRunning() {
        return runsHere.getAsBoolean()
                || target.progress()
                        .filter(stored -> hasWriter.test(stored.lineage()))
                        .isPresent();
    }

    /** Waits until the target is live and has everything committed so far. */
    public Outcome catchUp(Deadline deadline) {
        return catchUp(deadline, () -> false);
    }

    /** Calls the work while it waits. The work says whether it had anything to do. */
    Outcome catchUp(Deadline deadline, BooleanSupplier work) {
        Position goal = source.now();
        return await(
                deadline,
                work,
                () -> target.progress()
                        .filter(stored -> stored.phase() == Phase.LIVE)
                        .map(Progress::position)
                        .filter(position -> positions.parse(position).contains(goal))
                        .isPresent());
    }

    public Outcome await(Deadline deadline, BooleanSupplier condition) {
        return await(deadline, () -> false, condition);
    }

    /** Returns a position past the stored horizon, and past everything that the source has shown so far. */
    String horizonAfter(Progress stored) {
        Position now = source.now();
        String horizon = stored.horizon();
        return (horizon == null ? now : positions.parse(horizon).union(now)).text();
    }

    private Outcome await(Deadline deadline, BooleanSupplier work, BooleanSupplier condition) {
        Deadline nextLook = Deadline.after(Duration.ZERO);
        while (!condition.getAsBoolean()) {
            if (nextLook.hasPassed()) {
                nextLook = Deadline.after(PRESENCE_INTERVAL);
                absent = isRunning() ? null : absent == null ? Deadline.after(ABSENCE) : absent;
            }
            if (absent != null && absent.hasPassed()) {
                return Outcome.NO_JOB;
            } else if (absent == null && deadline.hasPassed()) {
                return Outcome.TIMED_OUT;
            } else if (!work.getAsBoolean()) {
                Deadline.rest(POLL);
            }
        }
        return Outcome.REACHED;
    }
}
