package io.penstock.sinks.sql.index;

import io.penstock.dialects.Session;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What a claim, a check and a removal do about the indexes and constraints of created tables. */
public final class BuildLifecycle {
    private final TargetDatabase database;
    private final StepExecutor executor;
    private final PendingStepsTable pendingSteps;

    public BuildLifecycle(TargetDatabase database) {
        this.database = database;
        this.executor = database.stepExecutor();
        this.pendingSteps = new PendingStepsTable(database);
    }

    public void check(Scope scope, Blueprint blueprint, Findings findings) throws SQLException {
        FeatureSql sql = executor.sql(scope);
        BuildPlanner planner = new BuildPlanner(sql, scope, blueprint);
        List<BuildStep> steps = planner.steps(pendingSteps.read().values());
        planner.report(findings);
        steps.stream()
                .filter(step -> !step.isPending())
                .forEach(step -> findings.note(BuildStatus.note(step.withReason())));
        sql.requireGrants(steps.stream().filter(BuildStep::isPending).toList());
    }

    /** Runs the statements that create the missing tables, in such a way that no crash leaves one without its steps. */
    public void createTables(Scope scope, Blueprint blueprint, List<String> statements) throws SQLException {
        Collection<BuildStep> earlier = pendingSteps.read().values();
        List<BuildStep> steps = blueprint.level() == Blueprint.Level.KEYS && earlier.isEmpty()
                ? List.of()
                : new BuildPlanner(executor.sql(scope), scope, blueprint).steps(earlier);
        if (executor.ddlCommits()) {
            pendingSteps.replace(steps);
        }
        for (String statement : statements) {
            database.session().execute(statement);
        }
        if (!executor.ddlCommits()) {
            pendingSteps.replace(steps);
        }
    }

    /** Takes the steps that cannot wait for the rows, each in a transaction of its own. */
    public void takeEarlySteps() throws SQLException {
        Session session = database.session();
        Set<String> leftOut = new HashSet<>();
        for (Map.Entry<Integer, BuildStep> entry : pendingSteps.read().entrySet()) {
            BuildStep step = entry.getValue();
            if (!step.isPending() || !step.atOnce() || leftOut.contains(step.what())) {
                continue;
            }
            try {
                if (!executor.isDone(step)) {
                    session.execute(step.sql());
                }
                pendingSteps.done(entry.getKey());
            } catch (SQLException e) {
                if (session.failure("create " + step.what(), e).code().retryable()) {
                    throw e;
                }
                session.connection().rollback();
                pendingSteps.leaveOut(entry.getKey(), step, executor.describe(step, e));
                leftOut.add(step.what());
            }
            session.connection().commit();
        }
    }

    /**
     * For a writer between transactions, whose rows are live. Gives staging to the tables that the pending steps will constrain, takes
     * it from those that had it only for a merge, and returns whether any step is pending.
     */
    public boolean prepareForLateSteps(Scope scope, InspectedTables tables, SideTables sides) throws SQLException {
        List<BuildStep> pending = pendingSteps.read().values().stream()
                .filter(BuildStep::isPending)
                .toList();
        Set<Long> constrained = pending.stream()
                .filter(step -> step.kind().needsStaging())
                .map(BuildStep::tableId)
                .collect(Collectors.toSet());
        for (TablePlan table : scope.tables()) {
            if (!table.copyOnly() && constrained.contains(table.id())) {
                sides.createStaging(tables.get(table));
            } else if (sides.hasStaging(table.name())
                    && !tables.get(table).constrained()
                    && !tables.readAgain(table).constrained()) {
                sides.drop(table.name());
            }
        }
        database.commit(Set.of());
        return !pending.isEmpty();
    }

    /** A server goes on with a statement whose client is gone. */
    public void endWork(Optional<Progress> progress) throws SQLException {
        if (progress.isPresent()) {
            String lineage = progress.get().lineage();
            database.endWriters(WriterNames.ofBuild(lineage), WriterNames.ofMerge(lineage));
        }
    }

    /** Ends the work on what is pending, and says what that is. */
    public List<String> abandon(Optional<Progress> progress) throws SQLException {
        endWork(progress);
        List<BuildStep> pending = pendingSteps.read().values().stream()
                .filter(BuildStep::isPending)
                .toList();
        // Only the first can have been begun.
        if (!pending.isEmpty() && !executor.isDone(pending.get(0))) {
            executor.undo(pending.get(0));
        }
        pendingSteps.drop();
        return pending.stream()
                .map(step -> "Did not get to build %s.".formatted(step.what()))
                .distinct()
                .toList();
    }
}
