package io.penstock.job.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.job.guard.RowsAtStake;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.SourceReviser;
import io.penstock.job.selection.TableSelection;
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
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sources.engine.SourceAdmin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans one scope, and checks that its sinks are ready for the start that lies ahead. */
final class ScopeCheck {
    private final PipelineScope block;
    private final boolean followsDdl;
    private final SourceAdmin source;
    private final StartOptions intent;
    private final Findings ofTables = new Findings();
    private final Findings ofSinks = new Findings();
    private final Optional<StoredProgress> stored;
    private boolean complete;
    private Replacement replacement = Replacement.NONE;

    ScopeCheck(PipelineScope block, boolean followsDdl, SourceAdmin source, StartOptions intent) {
        this.followsDdl = followsDdl;
        this.block = block;
        this.source = source;
        this.intent = intent;
        this.stored = StoredProgress.of(block, ofSinks);
    }

    StoredProgress stored() {
        return stored.orElse(StoredProgress.NONE);
    }

    /** Whether every table of the file could be planned, and the sinks have answered and are the right ones. */
    boolean isComplete() {
        return complete;
    }

    /**
     * Finds the problems.
     *
     * @param written the identities of the tables that other scopes write; it adds its own
     */
    Preflight.Part run(Preflight.Start start, @Nullable ScopeDefinition ofBackup, Set<String> written) {
        ScopeDefinition known = ofBackup != null || start == Preflight.Start.FIRST
                ? ofBackup
                : stored().definition().orElse(null);
        TableSelection.Plan plan = TableSelection.plan(block.name(), block.tables(), source, known, ofTables);
        Scope wanted = plan.scope();
        List<TableName> recopied = intent.recopy().stream()
                .flatMap(typed -> TableSelection.named(typed, source, wanted).stream())
                .toList();
        Optional<Scope> resumed = ofTables.find(() -> resume(wanted, known, start, recopied));
        Scope scope = resumed.orElse(wanted);
        complete = plan.complete() && resumed.isPresent() && stored.isPresent();

        Map<TableName, Long> estimates = new HashMap<>();
        for (TablePlan table : wanted.tables()) {
            ofTables.attempt(() -> estimates.put(table.name(), source.estimateRows(table)));
            if (table.tracking() == Tracking.NAMED_KEY) {
                ofTables.note(
                        "Key of %s: the source does not enforce it, so the job stops if two rows share it. An index on it keeps read-backs quick"
                                .formatted(table.name()));
            }
        }
        if (known != null && complete) {
            noteRevision(known, wanted, scope);
        }

        Blueprint blueprint = Blueprint.KEYS_ONLY;
        try (TargetAdmin target = block.targetEngine(Replacement.NONE)
                        .map(TargetEngine::openAdmin)
                        .orElse(null);
                BackupAdmin backup =
                        block.backupSettings().map(BackupAdmin::new).orElse(null)) {
            if (target != null) {
                requireDistinctTables(wanted, target, written);
            }
            if (stored.isPresent()) {
                ofSinks.attempt(() -> checkSinks(start, scope, target, backup));
            }
            if (target != null) {
                boolean creates =
                        start != Preflight.Start.RESUME || stored().written().isEmpty();
                blueprint = ofSinks.find(() -> checkBuilding(creates ? wanted : scope, creates, target))
                        .orElse(blueprint);
            }
        }
        return new Preflight.Part(
                block,
                stored(),
                scope,
                estimates,
                List.copyOf(plan.leftOut().keySet()),
                recopied,
                blueprint,
                replacement,
                start == Preflight.Start.FIRST ? 0 : stored().epoch());
    }

    /** What has been said for another scope is not said again. */
    void reportTables(Findings all, Set<String> said) {
        report(ofTables, all, said);
    }

    void reportSinks(Findings all, Set<String> said) {
        report(ofSinks, all, said);
    }

    private void report(Findings own, Findings all, Set<String> said) {
        own.notes().forEach(note -> all.note(block.label() != null ? block.label() + ": " + note : note));
        for (PenstockException problem : own.problems()) {
            if (block.label() == null) {
                all.problem(problem);
            } else if (said.add(problem.sentence())) {
                all.problem(problem.withRemedy("This came up in the scope %s.".formatted(block.label())));
            }
        }
    }

    private Scope resume(
            Scope wanted, @Nullable ScopeDefinition known, Preflight.Start start, List<TableName> recopied) {
        boolean afresh = start == Preflight.Start.AFRESH;
        boolean joins = start != Preflight.Start.FIRST && block.label() != null;
        if (known == null) {
            return afresh || joins ? wanted.awaitingAll(ScopeDefinition.NEW_TABLE) : wanted;
        } else if (afresh) {
            return wanted.awaitingAll(SourceReviser.ASKED_FOR);
        }
        ScopeDefinition marked = known;
        for (TableName table : recopied) {
            marked = marked.outdating(table.toString(), SourceReviser.ASKED_FOR);
        }
        return SourceReviser.resume(wanted, marked, followsDdl, source);
    }

    private void noteRevision(ScopeDefinition known, Scope wanted, Scope scope) {
        scope.awaited()
                .forEach(table ->
                        ofTables.note(ScopeDefinition.describeCopy(table.plan().name(), table.reason())));
        known.leftBy(scope).forEach(table -> ofTables.note("Stop following " + table));
        for (TablePlan table : scope.tables()) {
            wanted.table(table.id()).source().columnNames().stream()
                    .filter(column -> !table.source().columnNames().contains(column))
                    .forEach(column -> ofTables.note(
                            "Resume: %s has the new column %s, which %s unless it was added nullable and without a default"
                                    .formatted(
                                            table.name(),
                                            column,
                                            followsDdl ? "has the table copied again" : "stops the job")));
        }
    }

    private void checkSinks(
            Preflight.Start start, Scope scope, @Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        StoredProgress held = stored();
        boolean joins = start == Preflight.Start.AFRESH || block.label() != null;
        boolean first = start == Preflight.Start.FIRST || (joins && !held.isClaimed());
        RowsAtStake rows = null;
        if (target != null) {
            Scope takenOver = first || start == Preflight.Start.FROM_BACKUP ? scope.wanted() : target.newcomers(scope);
            rows = ofSinks.find(() -> askTarget(start, takenOver, target)).orElse(null);
            if (rows == null) {
                // Whatever else is wrong with the wrong database, its remedies would do harm.
                complete = false;
                return;
            }
        }
        if (start == Preflight.Start.FROM_BACKUP) {
            checkReseeding(scope, target, rows);
        } else if (first) {
            checkFirstStart(scope, target, backup);
        } else if (complete && (joins || held.written().isPresent())) {
            // With sinks that are only claimed, the checkpoint may be older than the claim, and only the job can tell.
            if (backup != null
                    && (held.backup().isPresent()
                            || (start == Preflight.Start.RESUME
                                    && held.written().isPresent()))) {
                backup.checkResume();
            }
            if (target != null) {
                target.check(scope, false, ofSinks);
                target.checkRevision(scope, ofSinks);
            }
            held.written()
                    .filter(any -> start == Preflight.Start.RESUME)
                    .ifPresent(
                            written -> ofSinks.note("Resume: the %s is %s, and needs the state that it was written with"
                                    .formatted(
                                            target != null ? "target" : "backup",
                                            written.phase().label())));
        }
        if (rows != null) {
            replacement = rows.agree(intent.consent(), ofSinks);
        }
    }

    private RowsAtStake askTarget(Preflight.Start start, Scope takenOver, TargetAdmin target) {
        boolean takesOver = start == Preflight.Start.AFRESH || (start != Preflight.Start.RESUME && intent.replace());
        boolean turnsBack = intent.turnBack() && stored().target().isPresent();
        if (turnsBack && target.cutoverNote().isPresent()) {
            ofSinks.note(
                    "Target: withdraw the cutover, and copy every table again. What the application has written there is lost");
        }
        return TargetGuard.of(block, target).beforeRun(block.source(), takenOver, takesOver, turnsBack);
    }

    private void checkFirstStart(Scope scope, @Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        if (backup != null) {
            ofSinks.attempt(backup::requireFree);
            ofSinks.note("Backup: write a full copy, then a window at a time");
        }
        stored().target().filter(any -> !intent.replace()).ifPresent(Progress::requireBlank);
        if (target != null) {
            target.check(scope.wanted(), true, ofSinks);
        }
    }

    private void checkReseeding(Scope scope, @Nullable TargetAdmin target, @Nullable RowsAtStake rows) {
        if (rows != null
                && !intent.replace()
                && stored().target().filter(progress -> !progress.isBlank()).isPresent()) {
            throw new PenstockException(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot start from the backup: this pipeline has written to the target. " + rows.advice());
        } else if (target != null) {
            target.check(scope.wanted(), true, ofSinks);
        }
    }

    /** The source's catalog is read only for a start that may create tables. */
    private Blueprint checkBuilding(Scope scope, boolean creates, TargetAdmin target) {
        Blueprint blueprint = creates && requireNonNull(block.target()).create() != Blueprint.Level.KEYS
                ? new Blueprint(requireNonNull(block.target()).create(), source.features(scope.tables()))
                : Blueprint.KEYS_ONLY;
        target.checkBuilding(scope, blueprint, ofSinks);
        return blueprint;
    }

    private void requireDistinctTables(Scope scope, TargetAdmin target, Set<String> written) {
        TargetGuard.of(block, target).requireApartFrom(source, scope, ErrorCode.BAD_PIPELINE_FILE);
        for (TablePlan table : scope.tables()) {
            if (!written.add(target.identity(table))) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s: on the target it would be the same table as another in the list. %s"
                                .formatted(
                                        table.name(),
                                        block.label() != null
                                                ? "Give each scope a database of its own."
                                                : "List only one."));
            }
        }
    }
}
