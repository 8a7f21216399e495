package io.penstock.sources.log.resume;

import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.plan.StoredCopy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shuts out the older writers of every scope, and finds out what they have left. */
public final class SinkFences {
    private static final Logger LOG = LoggerFactory.getLogger(SinkFences.class);
    private static final int AT_ONCE = 8;
    /** How long a scope's answer is waited for, in units of the time for which scopes wait for a stalled one. */
    private static final int PATIENCE = 10;

    /** One scope's fence, and the repair marks of its target from then on. */
    public record Fenced(SinkProgress.Fence fence, RepairMarks.Watch repairs) {}

    private final SourceConfig config;
    private final List<SinkProgress> sinks;
    private final Scheduler scheduler;

    public SinkFences(SourceConfig config, List<SinkProgress> sinks, Scheduler scheduler) {
        this.config = config;
        this.sinks = sinks;
        this.scheduler = scheduler;
    }

    /**
     * Returns the scopes whose sinks have answered, by their indexes. The others are left to fence themselves when they are back.
     *
     * @param afresh the scopes that are new to the log
     */
    public Map<Integer, Fenced> fence(String lineage, Set<Integer> afresh) {
        return askEach(scope -> {
            if (afresh.contains(scope)) {
                sinks.get(scope).join(lineage);
            }
            return new Fenced(sinks.get(scope).fence(lineage), sinks.get(scope).watchRepairs(lineage));
        });
    }

    /** This is called after the fence. A scope is left out if its backup has not answered. */
    public Map<Integer, BackedUpKeys> backedUpAfter(
            Position checkpoint, Set<Integer> afresh, Map<Integer, Fenced> fenced) {
        return askEach(scope -> {
            LogArchive archive = Optional.ofNullable(config.backups().get(scope))
                    .map(StoredCopy::archive)
                    .orElse(null);
            Fenced found = fenced.get(scope);
            boolean mayBeAhead = found == null
                    || !found.fence().backupPositions().stream()
                            .map(config.positions()::parse)
                            .allMatch(checkpoint::contains);
            return archive != null && mayBeAhead && !afresh.contains(scope)
                    ? BackedUpKeys.after(checkpoint, archive)
                    : BackedUpKeys.NONE;
        });
    }

    /** Gives the answers that have come, but throws if none has. */
    private <T> Map<Integer, T> askEach(IntFunction<T> question) {
        Map<Integer, T> answers = new TreeMap<>();
        List<PenstockException> failures = new ArrayList<>();
        Duration stall = config.timings().stall();
        for (int first = 0; first < sinks.size(); first += AT_ONCE) {
            Map<Integer, Task<T>> tasks = new TreeMap<>();
            IntStream.range(first, Math.min(first + AT_ONCE, sinks.size()))
                    .forEach(scope -> tasks.put(scope, scheduler.start("penstock-fence", () -> question.apply(scope))));
            long endNanos = scheduler.nanosAfter(stall.multipliedBy(PATIENCE));
            tasks.forEach((scope, task) -> {
                // A scope is given up only for the sake of another. Every call on a server has a time limit of its own.
                while (!scheduler.await(task.outcome(), stall)) {
                    if (sinks.size() > 1 && scheduler.hasPassed(endNanos)) {
                        task.cancel();
                        return;
                    }
                }
                try {
                    answers.put(scope, task.result());
                } catch (PenstockException e) {
                    LOG.info("Cannot take over a scope's sinks yet: {}", e.getMessage());
                    failures.add(e);
                }
            });
        }
        if (answers.isEmpty() && !failures.isEmpty()) {
            throw failures.stream()
                    .filter(failure -> failure.code().retryable())
                    .findFirst()
                    .orElse(failures.get(0));
        }
        return answers;
    }
}
