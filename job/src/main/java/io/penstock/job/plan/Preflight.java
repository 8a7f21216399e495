package io.penstock.job.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.Term;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupProgress;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can be known before a run, found without changing anything.
 *
 * @param parts one for each scope
 */
public record Preflight(List<Part> parts, Start start, StartOptions intent, Findings findings) {
    private static final int INSPECTIONS = 3;
    private static final Set<ErrorCode> OF_A_RACE = Set.of(ErrorCode.SERVER_ERROR, ErrorCode.SCHEMA_CHANGED);

    /** Whether there is a checkpoint or savepoint to resume from. */
    public enum State {
        PRESENT,
        ABSENT,
        /** The start assumes whatever the sinks suggest. */
        UNKNOWN
    }

    /** What kind of start lies ahead. */
    public enum Start {
        FIRST,
        RESUME,
        /** The start has no state, and its sinks may hold rows. */
        AFRESH,
        FROM_BACKUP
    }

    /**
     * One scope's share.
     *
     * @param scope the tables that have no problem at the source, without the columns that the sinks have yet to hear of
     * @param planned whether no table and no link has a problem
     * @param estimatedRows by table, how many rows the source expects to match; it has no guess for a linked one
     * @param leftOut the new tables that a pattern matches and that cannot be taken in
     * @param recopied the tables that this start wants copied again, each with its reason
     * @param blueprint for the tables that the first copy may have to create
     * @param replacement what the user has agreed to lose on its target
     * @param epochBefore whatever its sinks say with a higher one comes from the job that is about to start
     * @param gainsDestination whether the file has given it a target or a backup that the state does not know
     * @param absence why the job starts without it: a destination cannot be reached, or has been cut over
     */
    public record Part(
            PipelineScope block,
            StoredProgress stored,
            Scope scope,
            boolean planned,
            Map<TableName, Long> estimatedRows,
            List<TableName> leftOut,
            Map<TableName, String> recopied,
            Blueprint blueprint,
            Replacement replacement,
            long epochBefore,
            boolean gainsDestination,
            @Nullable PenstockException absence) {
        Part with(Scope other) {
            return new Part(
                    block,
                    stored,
                    other,
                    planned,
                    estimatedRows,
                    leftOut,
                    recopied,
                    blueprint,
                    replacement,
                    epochBefore,
                    gainsDestination,
                    absence);
        }
    }

    public static Preflight of(Pipeline pipeline, State state, StartOptions intent) {
        return of(pipeline, state, intent, List.of());
    }

    /** Takes the scopes that the state has, as far as they are known. */
    public static Preflight of(Pipeline pipeline, State state, StartOptions intent, List<KnownScope> known) {
        return settled(() -> new Inspection(pipeline, intent, known), () -> startOf(pipeline, state, intent), Map.of());
    }

    /** Checks a start from the backups, whose newest windows have these definitions, by the scopes' stored names. */
    static Preflight ofReseeding(Pipeline pipeline, StartOptions intent, Map<String, ScopeDefinition> seeded) {
        return settled(() -> new Inspection(pipeline, intent, List.of()), () -> Start.FROM_BACKUP, seeded);
    }

    /** Returns whether this is a first start that deletes the rows of the target's tables. */
    public boolean replaces() {
        return intent.replace() && start == Start.FIRST;
    }

    /** Withdraws cutovers if asked to, and claims the destinations that scopes have gained, once nothing else stands in the way of the start. */
    public void readySinks() {
        for (Part part : parts) {
            PipelineScope block = part.block();
            if (intent.turnBack() && part.stored().cutOver()) {
                try (DatabaseAdmin target = block.targetEngine().openAdmin()) {
                    target.turnBack();
                }
            }
            if (part.gainsDestination()) {
                String lineage = part.stored().written().orElseThrow().lineage();
                block.backupSettings()
                        .ifPresent(settings -> new BackupProgress(
                                        settings,
                                        part.scope(),
                                        block.sourceEngine().positions())
                                .join(lineage));
                block.target(part.replacement())
                        .ifPresent(target ->
                                target.progress(part.scope(), part.blueprint()).join(lineage));
            }
        }
    }

    /** Returns the part of the scope with this stored name. */
    public Part partOf(String name) {
        return parts.stream()
                .filter(part -> part.block().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Returns a sentence for each scope that the job starts without. */
    public List<String> absences() {
        return parts.stream()
                .flatMap(part -> Stream.ofNullable(part.absence())
                        .map(absence -> absence.code() == ErrorCode.CUT_OVER
                                ? "Leave out %s, which is cut over"
                                        .formatted(part.block().describe())
                                : "Start without %s, and keep trying it. %s"
                                        .formatted(part.block().describe(), absence.sentence())))
                .toList();
    }

    public Scopes scopes() {
        return StoredIds.reconcile(new Scopes(
                parts.stream().map(part -> part.block().id()).toList(),
                parts.stream().map(Part::scope).toList()));
    }

    /** A start afresh goes on with the sinks' own lineage, since a backup's chain cannot change it. */
    public String newLineage() {
        return Stream.concat(
                        parts.stream().flatMap(part -> part.stored().backup().stream()),
                        parts.stream().flatMap(part -> part.stored().target().stream()))
                .filter(progress -> start == Start.AFRESH && !progress.isBlank())
                .map(Progress::lineage)
                .findFirst()
                .orElseGet(() -> UUID.randomUUID().toString());
    }

    /** Returns a term that is later than that of every job which has written to the pipeline's destinations. */
    public Term newTerm() {
        return parts.stream()
                .flatMap(part -> Stream.of(Term.ofEpoch(part.epochBefore()), termOfBackup(part)))
                .max(Comparator.comparingLong(Term::number))
                .orElse(Term.ANY)
                .next(Instant.now());
    }

    private static Term termOfBackup(Part part) {
        BackupSettings settings =
                part.absence() == null ? part.block().backupSettings().orElse(null) : null;
        if (settings == null) {
            return Term.ANY;
        }
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            return backup.newestTerm();
        } catch (PenstockException reportedByTheJob) {
            return Term.ANY;
        }
    }

    private static Start startOf(Pipeline pipeline, State state, StartOptions intent) {
        if (intent.afresh()) {
            return Start.AFRESH;
        }
        boolean begins = state == State.UNKNOWN
                ? pipeline.scopes().stream().allMatch(block -> mayBegin(block, intent))
                : state == State.ABSENT;
        return begins ? Start.FIRST : Start.RESUME;
    }

    private static boolean mayBegin(PipelineScope block, StartOptions intent) {
        try {
            return StoredProgress.of(block).mayBegin(intent.replace());
        } catch (PenstockException reportedByItsCheck) {
            return true;
        }
    }

    /** An inspection takes many queries, and a migration between two of them can fail the second. So such a failure must repeat to count. */
    private static Preflight settled(
            Supplier<Inspection> inspections, Supplier<Start> kind, Map<String, ScopeDefinition> seeded) {
        for (int attempt = 1; ; attempt++) {
            Preflight preflight = of(inspections.get(), kind, seeded);
            if (attempt == INSPECTIONS
                    || preflight.findings.problems().stream()
                            .noneMatch(problem -> OF_A_RACE.contains(problem.code()))) {
                return preflight;
            }
        }
    }

    private static Preflight of(Inspection inspection, Supplier<Start> kind, Map<String, ScopeDefinition> seeded) {
        Pipeline pipeline = inspection.pipeline();
        Findings findings = new Findings();
        findings.attempt(() -> FlinkSettings.of(pipeline.name(), pipeline.flink()));
        try (SourceAdmin source = pipeline.sourceEngine().openAdmin()) {
            // Finding the kind of start can take a login at every destination, which is of no use if the source
            // refuses.
            Start start = kind.get();
            List<ScopeCheck> checks = inspection.run(source, start, seeded);
            List<Part> parts = checks.stream().map(ScopeCheck::part).toList();
            StoredNames.requireDistinct(parts.stream().map(Part::block).toList());
            if (parts.stream().allMatch(part -> part.absence() != null)) {
                throw parts.stream()
                        .map(part -> part.block().blame(requireNonNull(part.absence())))
                        .max(Comparator.comparing(absence -> absence.code().retryable()))
                        .orElseThrow();
            }
            Preflight preflight = new Preflight(parts, start, inspection.options(), findings);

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
                        "Cannot copy %s again: the pipeline has no such table. `penstock check FILE` lists its tables."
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
