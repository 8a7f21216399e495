package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.structure.Feature;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Takes jobs on the caller's own connection, for tables that are empty or for rows that cannot wait. One that the target refuses stays pending. */
final class PromptBuild {
    private final TargetDatabase database;
    private final StepExecutor executor;
    private final Ledger ledger;
    private final Comparison comparison;
    private final Set<FeatureKey> built = new HashSet<>();

    /** The ledger must have the comparison's outcome. */
    PromptBuild(TargetDatabase database, Comparison comparison) {
        this.database = database;
        this.executor = database.stepExecutor();
        this.ledger = new Ledger(database);
        this.comparison = comparison;
    }

    /** Returns those of the pending jobs that pass, and that wait for no other. One that replaces something must bring the statement for that. */
    static List<Job> among(Comparison comparison, Predicate<Job> wanted) {
        List<Job> taken = new ArrayList<>();
        Map<String, List<Entry>> waiting = new HashMap<>();
        for (Job job : comparison.pending()) {
            boolean waits = job.entry().uses().dependsOn().stream()
                    .flatMap(id -> waiting.getOrDefault(id, List.of()).stream())
                    .anyMatch(job::dependsOn);
            boolean replaces = requireNonNull(comparison.after().get(job.key())).owned()
                    && job.kind() != Kind.KEY
                    && !job.kind().amends();
            if (wanted.test(job)
                    && !waits
                    && (!replaces
                            || job.statements().map(Feature.Statements::replace).isPresent())) {
                taken.add(job);
            } else {
                waiting.computeIfAbsent(job.key().feature(), any -> new ArrayList<>())
                        .add(job.entry());
            }
        }
        return taken;
    }

    /**
     * Takes the jobs in order. A table's defaults go together, since each statement on MySQL rewrites its definition.
     *
     * @param unit runs some statements, and may commit them
     */
    void take(List<Job> jobs, Unit unit) throws SQLException {
        for (int first = 0; first < jobs.size(); ) {
            int end = first + 1;
            while (end < jobs.size() && goTogether(jobs.get(first), jobs.get(end))) {
                end++;
            }
            List<Job> group = jobs.subList(first, end);
            unit.run(group.get(0).entry(), () -> takeGroup(group));
            first = end;
        }
    }

    /** Runs statements about one entry's table. */
    @FunctionalInterface
    interface Unit {
        void run(Entry about, Session.Step work) throws SQLException;
    }

    private boolean goTogether(Job one, Job other) {
        return Stream.of(one, other)
                        .allMatch(job -> job.kind() == one.kind() && job.steps().size() == 1)
                && (one.kind() == Kind.DEFAULT || one.kind() == Kind.COLUMN_COMMENT)
                && one.key().source().equals(other.key().source());
    }

    private void takeGroup(List<Job> group) throws SQLException {
        group.forEach(job -> built.remove(job.key()));
        if (executor.ddlCommits()) {
            ledger.put(group.stream()
                    .map(this::stored)
                    .map(entry -> entry.in(State.PENDING, true))
                    .toList());
        }
        if (group.size() > 1
                && Attempts.refusalOf(
                                database,
                                () -> executor.executeTogether(group.stream()
                                        .map(job -> job.steps().get(0))
                                        .toList()))
                        == null) {
            group.forEach(job -> built.add(job.key()));
        }
        for (Job job : group) {
            if (!built.contains(job.key()) && Attempts.refusalOf(database, () -> takeSteps(job)) == null) {
                built.add(job.key());
            }
        }
        ledger.put(group.stream()
                .map(job -> built.contains(job.key()) ? job.entry().in(State.DONE, true) : stored(job))
                .toList());
    }

    private void takeSteps(Job job) throws SQLException {
        String replacement = stored(job).owned()
                ? job.statements().map(Feature.Statements::replace).orElse(null)
                : null;
        for (BuildStep step : job.steps()) {
            executor.execute(
                    replacement != null && step.kind().isMain() ? job.entry().step(replacement) : step);
        }
    }

    private Entry stored(Job job) {
        return requireNonNull(comparison.after().get(job.key()));
    }
}
