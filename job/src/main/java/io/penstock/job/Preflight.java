package io.penstock.job;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.tables.TableSelection;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sinks.backup.BackupAdmin;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sources.engine.SourceAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can be known before a run, found without changing anything.
 *
 * @param scope the tables that have no problem at the source, without the columns that the sinks have yet to hear of
 * @param estimatedRows by table, how many rows the source expects to match
 * @param newTables those that a pattern has come to match since the copy
 * @param replaces whether this is a first start that deletes the rows of the target's tables
 * @param blueprint for the tables that the job may have to create
 */
public record Preflight(
        Scope scope,
        Map<TableName, Long> estimatedRows,
        Findings findings,
        List<TableName> newTables,
        boolean replaces,
        Blueprint blueprint) {
    /** Whether there is a checkpoint or savepoint to resume from. */
    public enum State {
        PRESENT,
        ABSENT,
        /** Assume whatever the sinks suggest. */
        UNKNOWN
    }

    public static Preflight of(Pipeline pipeline, State state) {
        return of(pipeline, state, false);
    }

    /** To replace means nothing to a pipeline that resumes, so the same command goes on after a stop. */
    public static Preflight of(Pipeline pipeline, State state, boolean replace) {
        boolean replacing = replace && state != State.PRESENT;
        return of(
                pipeline,
                replacing,
                (target, backup) -> StartCheck.copied(state, replacing ? null : target, backup),
                start -> start.check(state, replacing));
    }

    /** For a start from the backup, whose newest window has this definition. */
    static Preflight ofReseeding(Pipeline pipeline, boolean replace, ScopeDefinition definition) {
        return of(
                pipeline,
                replace,
                (target, backup) -> Optional.of(definition),
                start -> start.checkReseeding(definition, replace));
    }

    /** Finds what the pipeline has copied, unless this is its first start. */
    private interface Copied {
        Optional<ScopeDefinition> in(@Nullable TargetAdmin target, @Nullable BackupAdmin backup);
    }

    private static Preflight of(Pipeline pipeline, boolean replace, Copied copied, Consumer<StartCheck> check) {
        Findings findings = new Findings();
        findings.attempt(() -> FlinkSettings.of(pipeline.name(), pipeline.flink()));
        try (SourceAdmin source = Engines.source(pipeline).openAdmin();
                TargetAdmin target = Engines.target(pipeline, replace)
                        .map(TargetEngine::openAdmin)
                        .orElse(null);
                BackupAdmin backup =
                        Engines.backup(pipeline).map(BackupAdmin::new).orElse(null)) {
            int earlierProblems = findings.problems().size();
            TableSelection selection = TableSelection.of(
                    pipeline, source, copied.in(target, backup).orElse(null), findings);
            boolean allChosen = findings.problems().size() == earlierProblems;
            Scope scope = new Scope(pipeline.name(), source.plan(selection.requests(), findings));
            boolean whole =
                    allChosen && scope.tables().size() == selection.requests().size();
            if (whole) {
                List<PenstockException> dropped = selection.droppedFrom(scope);
                dropped.forEach(findings::problem);
                whole = dropped.isEmpty();
            }
            if (target != null) {
                requireDistinctTables(pipeline, scope, source, target);
            }
            scope.tables().stream()
                    .filter(table -> table.tracking() == Tracking.NAMED_KEY)
                    .forEach(table -> findings.note(
                            "Key of %s: the source does not enforce it, so the job stops if two rows share it. An index on it keeps read-backs quick"
                                    .formatted(table.name())));
            Map<TableName, Long> estimates = new HashMap<>();
            scope.tables()
                    .forEach(table -> findings.attempt(() -> estimates.put(table.name(), source.estimateRows(table))));
            StartCheck start = new StartCheck(source, target, backup, scope, whole, findings);
            findings.attempt(() -> check.accept(start));
            Blueprint blueprint =
                    findings.find(() -> start.checkBuilding(pipeline.create())).orElse(Blueprint.KEYS_ONLY);
            return new Preflight(
                    start.scope(), estimates, findings, selection.newTables(), start.replaces(), blueprint);
        }
    }

    private static void requireDistinctTables(Pipeline pipeline, Scope scope, SourceAdmin source, TargetAdmin target) {
        Set<String> read = scope.tables().stream().map(source::identity).collect(Collectors.toSet());
        Set<String> written = new HashSet<>();
        for (TablePlan table : scope.tables()) {
            String identity = target.identity(table);
            if (read.contains(identity)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s of %s to itself: tables keep their names, so the target must be another database or server."
                                .formatted(table.name(), pipeline.source()));
            } else if (source.replicates(table, identity)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s of %s to what looks like the original that it replicates. Choose another target, or if this is only a clone, read from the primary."
                                .formatted(table.name(), pipeline.source()));
            } else if (!written.add(identity)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s: on the target it would be the same table as another in the list. List only one."
                                .formatted(table.name()));
            }
        }
    }
}
