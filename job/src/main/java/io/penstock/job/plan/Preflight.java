package io.penstock.job.plan;

import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.SourceAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can be known before a run, found without changing anything.
 *
 * @param parts one for each scope
 */
public record Preflight(List<Part> parts, Start start, StartOptions intent, Findings findings) {
    /** Whether there is a checkpoint or savepoint to resume from. */
    public enum State {
        PRESENT,
        ABSENT,
        /** Assume whatever the sinks suggest. */
        UNKNOWN
    }

    /** What kind of start lies ahead. */
    public enum Start {
        FIRST,
        RESUME,
        /** Without state, over sinks that may hold rows. */
        AFRESH,
        FROM_BACKUP
    }

    /**
     * One scope's share.
     *
     * @param scope the tables that have no problem at the source, without the columns that the sinks have yet to hear of
     * @param estimatedRows by table, how many rows the source expects to match
     * @param leftOut the new tables that a pattern matches and that cannot be taken in
     * @param recopied the tables that the command line wants copied again
     * @param blueprint for the tables that the first copy may have to create
     * @param replacement what the user has agreed to lose on its target
     * @param epochBefore whatever its sinks say with a higher one comes from the job that is about to start
     */
    public record Part(
            PipelineScope block,
            StoredProgress stored,
            Scope scope,
            Map<TableName, Long> estimatedRows,
            List<TableName> leftOut,
            List<TableName> recopied,
            Blueprint blueprint,
            Replacement replacement,
            long epochBefore) {}

    public static Preflight of(Pipeline pipeline, State state, StartOptions intent) {
        return of(pipeline, state, intent, null);
    }

    /** For a start from the backup, whose newest window has this definition. */
    static Preflight ofReseeding(Pipeline pipeline, StartOptions intent, ScopeDefinition definition) {
        return of(pipeline, State.ABSENT, intent, definition);
    }

    /** Whether this is a first start that deletes the rows of the target's tables. */
    public boolean replaces() {
        return intent.replace() && start == Start.FIRST;
    }

    /** Does what {@code --turn-back} asks, once nothing else stands in the way of the start. */
    public void turnBackIfAsked() {
        for (Part part : intent.turnBack() ? parts : List.<Part>of()) {
            if (part.stored().target().isPresent()) {
                try (TargetAdmin target = part.block().targetEngine().openAdmin()) {
                    target.cutoverNote().ifPresent(note -> target.turnBack());
                }
            }
        }
    }

    public Scopes scopes() {
        return new Scopes(
                parts.stream().map(part -> part.block().id()).toList(),
                parts.stream().map(Part::scope).toList());
    }

    /** A start afresh goes on with the sinks' own, since a backup's chain cannot change it. */
    public String newLineage() {
        return Stream.concat(
                        parts.stream().flatMap(part -> part.stored().backup().stream()),
                        parts.stream().flatMap(part -> part.stored().target().stream()))
                .filter(progress -> start == Start.AFRESH && !progress.isBlank())
                .map(Progress::lineage)
                .findFirst()
                .orElseGet(() -> UUID.randomUUID().toString());
    }

    private static Preflight of(
            Pipeline pipeline, State state, StartOptions intent, @Nullable ScopeDefinition ofBackup) {
        Findings findings = new Findings();
        findings.attempt(() -> FlinkSettings.of(pipeline.name(), pipeline.flink()));
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            List<ScopeCheck> checks = pipeline.scopes().stream()
                    .map(scope -> new ScopeCheck(scope, pipeline.followsDdl(), source, intent))
                    .toList();
            boolean mayBegin = checks.stream().allMatch(check -> check.stored().mayBegin(intent.replace()));
            Start start = ofBackup != null
                    ? Start.FROM_BACKUP
                    : intent.afresh()
                            ? Start.AFRESH
                            : state == State.ABSENT || (state == State.UNKNOWN && mayBegin)
                                    ? Start.FIRST
                                    : Start.RESUME;
            Set<String> written = new HashSet<>();
            Preflight preflight = new Preflight(
                    checks.stream()
                            .map(check -> check.run(start, ofBackup, written))
                            .toList(),
                    start,
                    intent,
                    findings);

            Findings ofSource = new Findings();
            if (checks.stream().allMatch(ScopeCheck::isComplete)) {
                ofSource.attempt(() -> preflight.checkSource(source, ofSource));
            }
            Set<String> said = new HashSet<>();
            checks.forEach(check -> check.reportTables(findings, said));
            ofSource.problems().forEach(findings::problem);
            ofSource.notes().forEach(findings::note);
            checks.forEach(check -> check.reportSinks(findings, said));
            return preflight;
        }
    }

    private void checkSource(SourceAdmin source, Findings found) {
        requireSameKeys();
        for (String typed : intent.recopy()) {
            if (parts.stream()
                    .allMatch(part -> TableSelection.named(
                                    typed, source, part.scope().wanted())
                            .isEmpty())) {
                throw new PenstockException(
                        ErrorCode.UNKNOWN_TABLE,
                        "Cannot copy %s again: the pipeline has no such table. `penstock check` lists its tables."
                                .formatted(typed));
            }
        }
        Scope read = scopes().read();
        if (start == Start.FIRST || start == Start.AFRESH) {
            source.checkFirstStart(
                    read.wanted(),
                    start == Start.AFRESH
                            || parts.stream().anyMatch(part -> part.stored().isClaimed()),
                    found);
        } else if (start == Start.FROM_BACKUP
                || parts.stream().anyMatch(part -> part.stored().written().isPresent())) {
            source.checkResume(found);
            if (!read.isWhole()) {
                source.checkAdmission(read, found);
            }
        }
    }

    /** The log is decoded once for all scopes, and their state is kept together by key. */
    private void requireSameKeys() {
        Map<TableName, List<Object>> keys = new HashMap<>();
        for (Part part : parts) {
            for (TablePlan table : part.scope().wanted().followed().tables()) {
                List<Object> key = List.of(
                        table.tracking(),
                        table.source().keyColumns().stream().map(Column::name).toList());
                if (!keys.computeIfAbsent(table.name(), first -> key).equals(key)) {
                    throw new PenstockException(
                            ErrorCode.BAD_PIPELINE_FILE,
                            "Cannot follow %s by two keys: %s gives it another than an earlier scope. Give it the same in all."
                                    .formatted(table.name(), part.block().label()));
                }
            }
        }
    }
}
