package io.penstock.cli.cutover;

import com.fasterxml.jackson.annotation.JsonValue;
import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.cli.verify.TableReport;
import io.penstock.cli.verify.Verifier;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.BuildStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks everything while the application writes, and then only what has changed once it has stopped. No step relies on an earlier attempt's, so after a failure it is simply run again. */
public final class Cutover {
    /** The job, where the user says that it runs. */
    public interface Job {
        boolean isRunning();

        /** Stops the job's writes to the target. Returns what the job can be resumed from, if it has ended. */
        Optional<String> stop(Deadline deadline);

        /** Returns a sentence that tells the user what {@link #stop} does. */
        default String stopping() {
            return "Stopping the job.";
        }

        /** Is called after a stop, once the cutover stands or has been withdrawn. */
        default void release(Deadline deadline) {}
    }

    /** Hears of the steps as they go. */
    public interface Listener {
        void step(String what);

        void verified(TableReport table);

        /** Is called once the checks have found nothing in the way. */
        void askToStopWrites(boolean areGoingOn);

        /** Returns false until the user has said that writes have stopped. It does not wait. */
        boolean hasConfirmed();
    }

    /** What the user can have a cutover go on in spite of. */
    public enum Flaw {
        DANGLING,
        SCHEMA;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Writes have stopped once there has been none for the quiet time. */
    public record Request(Verifier.Request verification, Duration quiet, Set<Flaw> accepted) {}

    /**
     * The outcome. Unless it is ok, nothing was changed but by a repair.
     *
     * @param refused the kinds that stand in its way
     * @param unsynced a sentence for each table that the file asks for, and that the target does not get
     * @param grantsToCompareCode what the source's account lacks to see all views, routines, triggers and events
     * @param savepoint null unless this run stopped the job
     * @param pause null unless it is ok
     */
    public record Report(
            boolean ok,
            Verifier.Report verification,
            List<Flaw> refused,
            List<String> unsynced,
            List<SchemaDifference> schema,
            List<String> grantsToCompareCode,
            List<Counters.Setting> counters,
            List<Dangling> dangling,
            @Nullable String savepoint,
            @Nullable Pause pause) {}

    /**
     * The time for which writes had to be stopped.
     *
     * @param changedRows how often a row was compared again because it had changed
     * @param fullCheckBecause null unless every row was compared in that time
     */
    public record Pause(
            long millis, long changedRows, @Nullable String fullCheckBecause) {}

    /** DDL can outdate a full check, which then has to be repeated. */
    private static final int MAX_FIRST_CHECKS = 3;

    private final SourceAndTarget ends;
    private final Request request;
    private final Duration timeout;
    private final Listener listener;
    private @Nullable Examination current;
    private Verifier.Report earlier = new Verifier.Report(true, List.of(), List.of());
    private @Nullable String fullCheckBecause;

    public Cutover(SourceAndTarget ends, Request request, Listener listener) {
        this.ends = ends;
        this.request = request;
        this.timeout = request.verification().timeout();
        this.listener = listener;
    }

    public Report run(Job job) {
        if (ends.job().isRunning() && !job.isRunning()) {
            throw new PenstockException(
                    ErrorCode.NOT_RUNNING,
                    "Cannot cut over: a job is writing to the target, but not where this command could stop it. Give its --state-dir or its --cluster.");
        }
        try {
            return ends.job().isRunning() && !ends.target().isCutOver() ? runBesideJob(job) : runAlone(job);
        } finally {
            if (current != null) {
                current.close();
            }
        }
    }

    private Report runBesideJob(Job job) {
        Examination first = checkWhileWriting();
        Report report = judge(first);
        if (!report.ok()) {
            return report;
        }
        first.gap()
                .ifPresent(gap -> listener.step(
                        "Every row will be compared again once writes have stopped, because %s.".formatted(gap)));
        keepUp(first);
        listener.askToStopWrites(first.hasSeenApplicationWrite());
        return finish(job, first);
    }

    /** With no job to say what changes, only a check after writes have stopped counts. Nobody is asked to stop them for one that must fail. */
    private Report runAlone(Job job) {
        if (!ends.target().isCutOver()) {
            listener.step("No job is running, so whatever the source has changed since it stopped is a difference.");
        }
        awaitBuilt();
        ends.requireCurrent(timeout);
        Scope scope = ends.scope();
        if (!request.accepted().contains(Flaw.SCHEMA)
                && !(ends.unsynced().isEmpty()
                        && new SchemaComparison(ends, scope, List.of())
                                .differences()
                                .isEmpty())) {
            Examination examination = examineAnew();
            examination.lookAtAll();
            Report report = judge(examination);
            if (!report.refused().isEmpty()) {
                return report;
            }
        }
        listener.askToStopWrites(false);
        return finish(job, null);
    }

    private Examination checkWhileWriting() {
        for (int attempt = 1; ; attempt++) {
            // The statements that an earlier run printed can rebuild a table, and the job's new copy of it would pass
            // for the application's writes.
            ends.job().await(Deadline.after(timeout), () -> !ends.target().hasEmptiedTable());
            awaitBuilt();
            ends.requireCurrent(timeout);
            listener.step(
                    attempt == 1
                            ? "Verifying, and following foreign keys. The application can go on writing."
                            : "Verifying again, because a table has been altered or copied meanwhile.");
            Examination examination = examineAnew();
            boolean mayRepeat = attempt < MAX_FIRST_CHECKS;
            try {
                examination.watch();
                examination.lookAtAll();
                if (examination.rowsAreRight()) {
                    examination.settle(false);
                }
            } catch (PenstockException e) {
                if (!mayRepeat || !examination.isOutdated()) {
                    throw e;
                }
            }
            if (!mayRepeat || !examination.isOutdated()) {
                return examination;
            }
        }
    }

    private Report finish(Job job, @Nullable Examination first) {
        WriteStop stop = new WriteStop(ends, timeout, request.quiet(), listener);
        Examination last = checkWhileStopped(stop, first);
        if (last.hasMadeJobWrite() && last.rowsAreRight()) {
            listener.step("Checking again, since the job has repaired linked rows.");
            last = checkWhileStopped(stop, last);
        }
        Report report = judge(last);
        if (!last.hasMadeJobWrite() || last.rowsAreRight()) {
            stop.requireStillQuiet();
        }
        return report.ok() ? handOver(job, stop, last, report) : report;
    }

    private Examination checkWhileStopped(WriteStop stop, @Nullable Examination before) {
        stop.await((before == null ? ends.scope() : before.scope()).tables(), () -> keepUp(before));
        awaitBuilt();
        Optional<String> gap = before == null ? Optional.of("no job is running") : before.lastGap();
        if (before != null && gap.isEmpty()) {
            listener.step("Checking what has changed since.");
            before.settle(true);
            // A change of the source's that the job has yet to see is refused here.
            ends.scope();
            gap = before.gap();
            if (gap.isEmpty()) {
                return before;
            }
        }
        fullCheckBecause = gap.orElseThrow();
        listener.step("Verifying every row, because %s.".formatted(fullCheckBecause));
        Examination whole = examineAnew();
        whole.lookAtAll();
        return whole;
    }

    /** The examination's queries can fail on a table that is being altered, and it is then of no more use. */
    private static void keepUp(@Nullable Examination examination) {
        try {
            if (examination != null && examination.gap().isEmpty()) {
                examination.keepUp();
            }
        } catch (PenstockException e) {
            if (e.code().retryable() || examination == null) {
                throw e;
            }
            examination.giveUp("a row could not be compared, as when its table is altered");
        }
    }

    /** The rows that an earlier examination has repaired are still reported. */
    private Examination examineAnew() {
        if (current != null) {
            current.close();
            if (current.rowsAreRight() && current.verification().sum(TableReport::repaired) > 0) {
                earlier = earlier.followedBy(current.verification());
            }
        }
        current = new Examination(ends, request.verification(), listener::verified);
        return current;
    }

    private Report judge(Examination examination) {
        List<String> unsynced = ends.unsynced();
        List<Dangling> dangling = examination.dangling();
        SchemaComparison comparison = new SchemaComparison(ends, examination.scope(), dangling);
        List<SchemaDifference> schema = comparison.differences();
        if (!schema.isEmpty() && ends.job().isRunning()) {
            // The job may be about to build what the source has just gained.
            ends.requireCurrent(timeout);
            awaitBuilt();
            schema = comparison.differences();
        }
        List<Flaw> refused = new ArrayList<>();
        if (!dangling.isEmpty()) {
            refused.add(Flaw.DANGLING);
        }
        if (!unsynced.isEmpty() || !schema.isEmpty()) {
            refused.add(Flaw.SCHEMA);
        }
        refused.removeAll(request.accepted());
        return new Report(
                examination.rowsAreRight() && refused.isEmpty(),
                earlier.followedBy(examination.verification()),
                refused,
                unsynced,
                schema,
                comparison.missingGrants(),
                List.of(),
                dangling,
                null,
                null);
    }

    /**
     * The note comes before the stop, because a supervisor may start the job again at once. The counters come after it, because a job can take the ALTER TABLE
     * that sets one for the loss of that table.
     */
    private Report handOver(Job job, WriteStop stop, Examination examination, Report found) {
        boolean wasCutOver = ends.target().isCutOver();
        requireUnchanged(stop, examination);
        ends.target().noteCutover();
        boolean running = job.isRunning();
        try {
            String savepoint = null;
            if (running) {
                listener.step(job.stopping());
                savepoint = job.stop(Deadline.after(timeout)).orElse(null);
            }
            awaitStopped(Deadline.after(timeout));
            requireUnchanged(stop, examination);
            List<Counters.Setting> counters = examination.setCounters();
            return new Report(
                    true,
                    found.verification(),
                    found.refused(),
                    found.unsynced(),
                    found.schema(),
                    found.grantsToCompareCode(),
                    counters,
                    found.dangling(),
                    savepoint,
                    new Pause(stop.length().toMillis(), examination.changedRows(), fullCheckBecause));
        } catch (PenstockException e) {
            if (!wasCutOver) {
                ends.target().withdrawCutover();
                listener.step("Nothing was cut over. If the job has ended, start it again, and the sync goes on.");
            }
            throw e;
        } finally {
            if (running) {
                job.release(Deadline.after(timeout));
            }
        }
    }

    private static void requireUnchanged(WriteStop stop, Examination examination) {
        stop.requireNoWrites();
        if (examination.hasMissedWrites()) {
            throw WriteStop.changedMeanwhile();
        }
    }

    /** The application counts on its unique indexes and foreign keys, and only the job builds them. */
    private void awaitBuilt() {
        BuildStatus status = ends.target().building();
        if (!status.isDone()) {
            listener.step("Waiting for the target's indexes and constraints.");
        }
        Deadline deadline = Deadline.after(timeout);
        for (; !status.isDone(); status = ends.target().building()) {
            if (!ends.job().isRunning()) {
                throw new PenstockException(
                        ErrorCode.NOT_RUNNING,
                        "Cannot cut over: the target still lacks %s, and no job is running to build it. Start it with `penstock run FILE`."
                                .formatted(status.pending().get(0)));
            } else if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.NOT_SETTLED,
                        "Cannot cut over: the job is still %s. Run again, or raise --timeout."
                                .formatted(status.activity()));
            }
        }
    }

    /** Asks the target, since a cluster can end with its job. */
    private void awaitStopped(Deadline deadline) {
        while (ends.target().hasWriter(ends.job().progress().lineage())) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.ALREADY_RUNNING,
                        "Cannot finish the cutover: a job is still connected to the target. Stop it, and run again.");
            }
        }
    }
}
