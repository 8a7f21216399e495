package io.penstock.sinks.sql.structure;

import io.penstock.dialects.Session;
import io.penstock.model.position.Phase;
import io.penstock.model.structure.Feature;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.stamp.TableStamps;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does the ledger's pending work on the builder's connection, a feature at a time. One that the server or the rows refuse is left out, with its reason. */
final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

    /** A scan can meet rows that are not live, so one refusal proves nothing. */
    private static final int ATTEMPTS = 3;

    private final TargetDatabase database;
    private final StepExecutor executor;
    private final Ledger ledger;
    private final BackgroundBuild build;

    JobRunner(TargetDatabase database, BackgroundBuild build) {
        this.database = database;
        this.executor = database.stepExecutor();
        this.ledger = new Ledger(database);
        this.build = build;
    }

    void drop(Entry entry) throws SQLException, InterruptedException {
        SQLException refusal = demolish(
                entry, demolition -> demolition.drop(other -> other.key().equals(entry.key())));
        if (refusal != null) {
            refuse(entry.in(State.UNDROPPED, true), executor.describe(entry.step(""), refusal));
        }
    }

    void build(Entry found, Job job) throws SQLException, InterruptedException {
        LOG.info("Building {}", job.entry().what());
        Entry entry = found;
        Optional<BuildStep> main = job.main();
        if (!entry.owned() && main.isPresent() && executor.isDone(main.get())) {
            // Someone has made the feature since the comparison.
            ledger.put(job.entry().in(State.DONE, false));
            return;
        } else if (entry.owned() && job.kind() != Kind.KEY && !keeps(entry, job)) {
            if (replaces(entry, job)) {
                ledger.put(job.entry().in(State.DONE, true));
                return;
            }
            SQLException refusal = demolish(
                    entry, demolition -> demolition.drop(other -> other.key().equals(found.key())));
            if (refusal != null) {
                refuse(entry.in(State.LEFT_OUT, true), executor.describe(entry.step(""), refusal));
                return;
            }
            entry = ledger.find(entry.key()).orElse(entry);
        }
        Entry begun =
                job.kind() == Kind.KEY ? entry : job.entry().at(entry.place()).in(State.PENDING, true);
        ledger.put(begun);
        String refusal = takeSteps(begun, job);
        if (refusal != null
                && job.kind() == Kind.KEY
                && demolish(begun, demolition -> demolition.dropAllOn(begun)) == null) {
            refusal = takeSteps(begun, job);
        }
        if (refusal == null) {
            ledger.put(job.entry().in(State.DONE, true));
            return;
        }
        SQLException stays =
                patiently(begun, begun.step(""), () -> executor.undo(begun.kind(), begun.table(), begun.name()));
        boolean isThere = (job.kind() == Kind.KEY || job.kind().isWorded())
                ? entry.owned()
                : stays != null
                        || (!job.kind().isOfColumn()
                                && executor.dropSql(begun.kind(), begun.table(), begun.name())
                                        .isPresent());
        refuse(begun.in(State.LEFT_OUT, isThere), refusal);
    }

    /** Returns whether what there is of an index or a constraint can be used, under the job's name. Its steps then go on where they stopped. */
    private boolean keeps(Entry entry, Job job) throws SQLException, InterruptedException {
        if (job.kind().amends()) {
            return entry.name().equals(job.entry().name());
        } else if (!job.isDefinedAs(entry)
                || job.kind() == Kind.DEFAULT
                || job.kind().isWorded()) {
            return false;
        } else if (entry.name().equals(job.entry().name())) {
            return true;
        }
        Optional<String> sql = executor.renameSql(job.main().orElseThrow(), entry.name());
        return sql.isPresent() && briefly(entry, () -> database.session().execute(sql.get())) == null;
    }

    private boolean replaces(Entry entry, Job job) throws SQLException, InterruptedException {
        String sql = job.statements().map(Feature.Statements::replace).orElse(null);
        return sql != null
                && briefly(entry, () -> {
                            for (BuildStep step : job.steps()) {
                                executor.execute(
                                        step.kind().isMain() ? job.entry().step(sql) : step);
                            }
                        })
                        == null;
    }

    /** Returns why the job must be left out, or null once it is done. */
    private @Nullable String takeSteps(Entry entry, Job job) throws SQLException, InterruptedException {
        for (BuildStep step : job.steps()) {
            for (int refusals = 1; !executor.isDone(step); refusals++) {
                if (hasOrphans(entry, step)) {
                    return "the target has rows whose parents it lacks";
                }
                SQLException refusal =
                        step.isOnline() ? online(entry, step) : briefly(entry, () -> executor.execute(step));
                if (refusal == null) {
                    break;
                } else if (refusals == ATTEMPTS
                        || !String.valueOf(refusal.getSQLState()).startsWith("2")) {
                    return executor.describe(step, refusal);
                }
                ledger.put(entry.because(executor.describe(step, refusal)));
                build.pause();
            }
        }
        return null;
    }

    /** Rows that are not live may lack a parent that is about to come. */
    private boolean hasOrphans(Entry entry, BuildStep step) throws SQLException, InterruptedException {
        String query = step.refutation();
        List<Phase> phases = new ArrayList<>();
        while (query != null) {
            // The phase is that of the very snapshot in which the query gives a row. A query that is refused leaves it
            // to the step to say why.
            String sql = "SELECT phase FROM %s WHERE name = ? AND EXISTS (%s)"
                    .formatted(database.progress().layout().table(), query);
            phases.clear();
            patiently(
                    entry,
                    step,
                    () -> phases.addAll(database.session()
                            .query(
                                    sql,
                                    row -> Phase.ofLabel(row.getString(1)),
                                    database.progress().pipeline())));
            if (phases.isEmpty() || phases.contains(Phase.LIVE)) {
                break;
            }
            build.pause();
        }
        return !phases.isEmpty();
    }

    private @Nullable SQLException online(Entry entry, BuildStep step) throws SQLException, InterruptedException {
        if (!database.storage().showsTruncation()) {
            // Its stamp then says that it is being built on, which can change whatever such a server shows of it.
            briefly(entry, () -> {});
        }
        return patiently(entry, step, () -> {
            if (step.kind().isIndex()) {
                executor.undo(step.kind(), step.table(), step.name());
            }
            executor.execute(step);
        });
    }

    /** Takes turns with the writer, since each locks several tables and they would deadlock. */
    private @Nullable SQLException briefly(Entry entry, Session.Step work) throws SQLException, InterruptedException {
        return patiently(
                entry,
                entry.step(""),
                () -> build.inTurn(() -> {
                    build.noteAltered(Set.of(entry.key().source()));
                    new TableStamps(database).keepThrough(entry.key().source(), entry.table(), work);
                }));
    }

    private @Nullable SQLException demolish(Entry entry, Wrecking work) throws SQLException, InterruptedException {
        return patiently(
                entry,
                entry.step(""),
                () -> build.inTurn(() -> {
                    Demolition demolition = new Demolition(database);
                    try {
                        work.run(demolition);
                    } finally {
                        build.noteAltered(demolition.tables());
                    }
                }));
    }

    @FunctionalInterface
    private interface Wrecking {
        void run(Demolition demolition) throws SQLException;
    }

    /** Tries for as long as the failure may pass, as a wait for a lock does. Returns any other. */
    private @Nullable SQLException patiently(Entry entry, BuildStep step, Session.Step work)
            throws SQLException, InterruptedException {
        while (true) {
            build.requireOpen();
            try {
                executor.prepareFor(step);
                return Attempts.refusalOf(database, work);
            } catch (SQLException e) {
                Optional<Entry> stored = ledger.find(entry.key());
                if (stored.isPresent()) {
                    ledger.put(stored.get().because(executor.describe(step, e)));
                }
                build.pause();
            }
        }
    }

    private void refuse(Entry entry, String reason) throws SQLException {
        LOG.warn("Left out {}", Ledger.leftOut(List.of(entry.because(reason))).get(0));
        ledger.put(entry.because(reason));
    }
}
