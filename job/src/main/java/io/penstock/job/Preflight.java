package io.penstock.job;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.SourceAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Everything that can be known before a run, found without changing anything.
 *
 * @param scope the tables that have no problem at the source
 * @param estimatedRows by table, how many rows the source expects to match
 */
public record Preflight(Scope scope, Map<TableName, Long> estimatedRows, Findings findings) {
    /** Whether there is a checkpoint or savepoint to resume from. */
    public enum State {
        PRESENT,
        ABSENT,
        /** Assume whatever the target's progress row suggests. */
        UNKNOWN
    }

    public static Preflight of(Pipeline pipeline, State state) {
        Findings findings = new Findings();
        findings.attempt(() -> FlinkSettings.of(pipeline));
        try (SourceAdmin source = Engines.source(pipeline).openAdmin();
                TargetAdmin target = Engines.target(pipeline).openAdmin()) {
            Scope scope = new Scope(pipeline.name(), source.plan(pipeline.tables(), findings));
            requireDistinctTables(pipeline, scope, source, target);
            Map<TableName, Long> estimates = new HashMap<>();
            scope.tables()
                    .forEach(table -> findings.attempt(() -> estimates.put(table.name(), source.estimateRows(table))));
            boolean whole = scope.tables().size() == pipeline.tables().size();
            findings.attempt(() -> checkStart(source, target, scope, whole, state, findings));
            return new Preflight(scope, estimates, findings);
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
            } else if (!written.add(identity)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s: on the target it would be the same table as another in the list. List only one."
                                .formatted(table.name()));
            }
        }
    }

    private static void checkStart(
            SourceAdmin source, TargetAdmin target, Scope scope, boolean whole, State state, Findings findings) {
        Optional<Progress> progress = target.progress();
        boolean written = progress.isPresent() && !progress.get().isBlank();
        if (state == State.ABSENT || (state == State.UNKNOWN && !written)) {
            progress.ifPresent(Progress::requireBlank);
            if (whole) {
                source.checkFirstStart(scope, progress.isPresent(), findings);
            }
            target.check(scope, true, findings);
        } else if (written && whole) {
            ScopeDefinition.parse(progress.get().definition()).requireUnchanged(scope);
            source.checkResume(findings);
            target.check(scope, false, findings);
            findings.note("Resume: the target is %s, and needs the state that it was written with"
                    .formatted(progress.get().phase().label()));
        }
        // Otherwise the checkpoint may be older than the claim on the target, and only the job can tell.
    }
}
