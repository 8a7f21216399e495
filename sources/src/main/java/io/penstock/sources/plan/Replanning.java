package io.penstock.sources.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.ScopeState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies awaited tables for their copies, on other threads, while the log is read without them: plans them from today's catalog, and has the source
 * admit them to its log. It also looks for new tables. All of its methods are called on the log's thread, and only {@link #planNow} and {@link #planIfRenamed} wait.
 */
public final class Replanning {
    private static final Logger LOG = LoggerFactory.getLogger(Replanning.class);
    private static final String THREAD = "penstock-planner";
    /** A migration can take a table away for a moment. */
    private static final int PATIENCE_IN_RETRIES = 10;

    private static final long LONGEST_WATCH_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);
    /** This pause has a large catalog read seldom. */
    private static final int PAUSE_PER_LOOK = 20;

    /**
     * The awaited tables, once the source has taken them in.
     *
     * @param blueprints by their indexes, for the scopes that await any
     */
    public record Admitted(Admission admission, Map<Integer, Blueprint> blueprints) {}

    private enum Stage {
        WATCHING,
        PLANNING,
        ADMITTING,
        ADMITTED
    }

    private final SourceConfig config;
    private final Scheduler scheduler;
    private final Path spillDirectory;
    private Stage stage = Stage.WATCHING;
    private long dueNanos;
    private volatile long lookNanos;

    // At most one of these runs at a time, so that an older admission never undoes a newer one.
    private @Nullable Task<?> cancelled;
    private @Nullable Task<Boolean> watch;
    private @Nullable Task<Revision> plan;
    private @Nullable Task<Admitted> admission;
    private @Nullable Admitted admitted;

    public Replanning(SourceConfig config, Scheduler scheduler, Path spillDirectory) {
        this.config = config;
        this.scheduler = scheduler;
        this.spillDirectory = spillDirectory;
        this.dueNanos = scheduler.nanosAfter(config.timings().tableWatch());
    }

    /** Returns each scope as it goes on from what is known of it. */
    public Revision planNow(List<ScopeState> states, LogStart start) {
        return new TableRenames(config.engine(), states, start, this::planPatiently).plan();
    }

    /** The result is empty unless a table has a new name under which it can go on. */
    public Optional<Revision> planIfRenamed(LogState state) {
        return new TableRenames(config.engine(), state.states(), state.start(), this::planPatiently).planIfRenamed();
    }

    /** Drops whatever is under way, and begins with a new plan. */
    public void planAnew() {
        enter(Stage.PLANNING);
    }

    /** Drops whatever is under way, and has the source follow the plans as they are. It also serves for a table that has left. */
    public void admit() {
        enter(Stage.ADMITTING);
    }

    /** Returns null until the source has taken in the tables that are awaited. */
    public @Nullable Admitted admitted() {
        return admitted;
    }

    public void noteCopiesBegun() {
        enter(Stage.WATCHING);
        dueNanos = scheduler.nanosAfter(config.timings().tableWatch());
    }

    /** Takes the next step, if one is due. Returns new plans, which the caller must take and then {@link #admit}; else null. */
    public @Nullable Revision advance(LogState state) {
        if ((cancelled != null && !cancelled.isDone()) || !scheduler.hasPassed(dueNanos)) {
            return null;
        }
        cancelled = null;
        try {
            switch (stage) {
                case WATCHING -> watch(state);
                case PLANNING -> {
                    return plan(state);
                }
                case ADMITTING -> admit(state.scopes());
                case ADMITTED -> {}
            }
        } catch (PenstockException e) {
            if (!e.code().retryable() || e.outdated() != null) {
                throw e;
            }
            // If the source is away, the log's own connection says so.
            LOG.info("Cannot ready the awaited tables yet: {}", e.getMessage());
            enter(stage);
            dueNanos = scheduler.nanosAfter(config.timings().retry());
        }
        return null;
    }

    private void enter(Stage next) {
        Stream.of(watch, plan, admission).filter(Objects::nonNull).forEach(task -> {
            task.cancel();
            cancelled = task;
        });
        watch = null;
        plan = null;
        admission = null;
        admitted = null;
        stage = next;
        dueNanos = scheduler.nanos();
    }

    private void watch(LogState state) {
        Reviser reviser = config.reviser();
        if (watch == null && reviser != null && reviser.expectsNewTables(state.definitions())) {
            watch = scheduler.start(THREAD, () -> hasNewTables(reviser, state.definitions()));
        } else if (watch != null && watch.isDone()) {
            boolean found = watch.result();
            enter(found ? Stage.PLANNING : Stage.WATCHING);
            dueNanos += found
                    ? 0
                    : Math.max(
                            config.timings().tableWatch().toNanos(),
                            Math.min(PAUSE_PER_LOOK * lookNanos, LONGEST_WATCH_PAUSE_NANOS));
        }
    }

    private boolean hasNewTables(Reviser reviser, List<ScopeDefinition> known) {
        long startNanos = scheduler.nanos();
        try {
            return reviser.hasNewTables(known);
        } catch (PenstockException e) {
            LOG.debug("Cannot look for new tables", e);
            return false;
        } finally {
            lookNanos = scheduler.nanos() - startNanos;
        }
    }

    private @Nullable Revision plan(LogState state) {
        if (plan == null) {
            plan = scheduler.start(THREAD, () -> planNow(state.states(), state.start()));
        }
        return plan.isDone() ? plan.result() : null;
    }

    private void admit(Scopes scopes) {
        if (admission == null) {
            admission = scheduler.start(
                    THREAD,
                    () -> new Admitted(config.engine().admit(scopes.read(), spillDirectory), blueprints(scopes)));
        } else if (admission.isDone()) {
            Admitted done = admission.result();
            if (done.blueprints().isEmpty()) {
                noteCopiesBegun();
            } else {
                enter(Stage.ADMITTED);
                admitted = done;
            }
        }
    }

    private Map<Integer, Blueprint> blueprints(Scopes scopes) {
        Map<Integer, Blueprint> blueprints = new TreeMap<>();
        for (int index = 0; index < scopes.size(); index++) {
            List<TablePlan> awaited = scopes.get(index).awaited().stream()
                    .map(Scope.Awaited::plan)
                    .toList();
            if (!awaited.isEmpty()) {
                blueprints.put(index, requireNonNull(config.reviser()).blueprint(index, awaited));
            }
        }
        return blueprints;
    }

    private Scopes planPatiently(List<ScopeDefinition> known) {
        Deadline deadline = Deadline.after(config.timings().retry().multipliedBy(PATIENCE_IN_RETRIES));
        while (true) {
            try {
                return StoredIds.reconcile(new Scopes(
                        config.scopes().ids(), requireNonNull(config.reviser()).plan(known)));
            } catch (PenstockException e) {
                if (e.code().retryable() || e.outdated() != null || !deadline.pause()) {
                    throw e;
                }
            }
        }
    }
}
