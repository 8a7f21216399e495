package io.penstock.job.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.job.guard.RowsAtStake;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.selection.ChosenTypes;
import io.penstock.job.selection.SourceReviser;
import io.penstock.job.selection.TableSelection;
import io.penstock.job.selection.TargetNames;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.admin.CopyForecast;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans one scope, and checks that its sinks are ready for the start that lies ahead. */
final class ScopeCheck {
    private static final String LEFT_BEHIND = "its scope was left behind";

    private static final String UNSEEDED = "its scope has no backup that the log goes on from";
    private static final String RETYPED = "`types` gives a column another type";
    private static final String GAINED = "its scope has a new target or backup";

    private final Inspection all;
    private final PipelineScope block;
    private final SourceAdmin source;
    private final StartOptions intent;
    private final StoredProgress stored;
    private final Findings ofTables = new Findings();
    private final Findings ofSinks = new Findings();
    private List<TableName> retyped = List.of();
    private boolean gains;
    private boolean complete;
    private Replacement replacement = Replacement.NONE;
    // This is what the scope will be if the log follows in place all that it may.
    private @Nullable Scope expected;
    private Preflight.@Nullable Part part;

    private ScopeCheck(Inspection all, PipelineScope block, SourceAdmin source, StoredProgress stored) {
        this.all = all;
        this.block = stored.begunDefinition().map(block::withPast).orElse(block);
        this.source = source;
        this.intent = all.options();
        this.stored = stored;
    }

    static ScopeCheck of(
            Inspection all,
            PipelineScope written,
            SourceAdmin source,
            Preflight.Start start,
            Map<String, ScopeDefinition> seeded) {
        boolean othersMayGoOn = start == Preflight.Start.RESUME
                && all.pipeline().scopes().size() > 1
                && !all.options().turnBack();
        OpenSinks sinks;
        try {
            sinks = OpenSinks.of(written);
        } catch (PenstockException e) {
            ScopeCheck check =
                    new ScopeCheck(all, written.named(all.storedNameOf(written)), source, StoredProgress.NONE);
            if (!e.code().retryable()) {
                check.ofSinks.problem(e);
                check.part = check.plan(start, null, null);
            } else if (othersMayGoOn
                    && !all.lacksDestinationOf(check.block)
                    && all.options().recopy().isEmpty()) {
                // A new destination has yet to be vetted, and --recopy may mean this one's tables.
                check.part = check.leaveBehind(e);
            } else {
                throw written.blame(e);
            }
            return check;
        }
        try (sinks) {
            ScopeCheck check = new ScopeCheck(all, sinks.block(), source, sinks.stored());
            ScopeDefinition ofBackup = seeded.get(sinks.block().name());
            check.gains =
                    start == Preflight.Start.RESUME && all.lacksDestinationOf(sinks.block()) && sinks.isPartlyBegun();
            check.part = othersMayGoOn && sinks.stored().cutOver()
                    ? check.leaveBehind(
                            Progress.cutOver(requireNonNull(written.target()).endpoint(), Progress.AFTER_CUTOVER))
                    : check.plan(
                            check.gains || (start == Preflight.Start.FROM_BACKUP && ofBackup == null)
                                    ? Preflight.Start.AFRESH
                                    : start,
                            ofBackup,
                            sinks);
            return check;
        }
    }

    Preflight.Part part() {
        return requireNonNull(part);
    }

    /** Returns whether every table of the file could be planned, and the sinks are the right ones. */
    boolean isComplete() {
        return complete;
    }

    /** Plans the scope for a job that starts without it. The checkpoint knows which of its tables are current. */
    private Preflight.Part leaveBehind(PenstockException absence) {
        TableSelection.Plan plan =
                TableSelection.plan(block.name(), block.tables(), source, ScopeDefinition.EMPTY, ofTables);
        complete = plan.complete();
        return new Preflight.Part(
                block,
                stored,
                plan.scope().awaitingAll(LEFT_BEHIND),
                plan.complete(),
                Map.of(),
                List.of(),
                Map.of(),
                Blueprint.KEYS_ONLY,
                Replacement.NONE,
                stored.epoch(),
                false,
                absence);
    }

    /** Finds the problems. The sinks are null if they have refused to say what they hold. */
    private Preflight.Part plan(Preflight.Start start, @Nullable ScopeDefinition ofBackup, @Nullable OpenSinks sinks) {
        ScopeDefinition known = ofBackup != null || start == Preflight.Start.FIRST
                ? ofBackup
                : stored.definition().orElse(null);
        TableSelection.Plan plan = TableSelection.plan(block.name(), block.tables(), source, known, ofTables);
        Scope wanted = plan.scope();
        if (block.hasPast() && sinks != null && stored.begunDefinition().isEmpty()) {
            ofTables.note(MaskAdvice.REMEMBERED);
        }
        if (block.maskKey() != null) {
            MaskAdvice.heldBack(ScopeDefinition.of(wanted)).forEach(ofTables::note);
        }
        ChosenTypes.check(block.tables(), source, wanted, known != null, ofTables);
        retyped = start == Preflight.Start.FROM_BACKUP || sinks == null ? List.of() : retyped(wanted, sinks.target());
        Map<TableName, String> recopied = new HashMap<>();
        retyped.forEach(table -> recopied.put(table, RETYPED));
        intent.recopy().stream()
                .flatMap(typed -> TableSelection.named(typed, source, wanted).stream())
                .forEach(table -> recopied.put(table, SourceReviser.ASKED_FOR));
        Optional<Scope> resumed = ofTables.find(() -> resume(wanted, known, start, recopied));
        Scope scope = resumed.orElse(wanted);
        complete = plan.complete() && resumed.isPresent() && sinks != null;

        Map<TableName, Long> estimates = new HashMap<>();
        for (TablePlan table : wanted.tables()) {
            if (!table.isChosenByLinks()) {
                ofTables.attempt(() -> source.estimateRows(table).ifPresent(rows -> estimates.put(table.name(), rows)));
            }
            if (table.tracking() == Tracking.NAMED_KEY) {
                ofTables.note(
                        "Key of %s: the source does not enforce it, so the job stops if two rows share it. An index on it keeps read-backs quick"
                                .formatted(table.name()));
            }
        }
        if (known != null && complete) {
            noteRevision(known, wanted, scope);
        } else if (complete) {
            retyped.forEach(table -> ofTables.note(ScopeDefinition.describeCopy(table, RETYPED)));
        }

        Blueprint blueprint = Blueprint.KEYS_ONLY;
        if (sinks != null) {
            TargetAdmin target = sinks.target();
            if (target != null) {
                TargetNames.requireSchemas(
                        requireNonNull(block.target()).schemas().keySet(), wanted.tables(), source, ofTables);
                requireDistinctTables(wanted, target);
            }
            ofSinks.attempt(() -> checkSinks(start, scope, target, sinks.backup()));
            if (target instanceof DatabaseAdmin database) {
                blueprint = ofSinks.find(() -> checkBuilding(wanted, database)).orElse(blueprint);
            }
        }
        return new Preflight.Part(
                block,
                stored,
                scope,
                plan.complete(),
                estimates,
                List.copyOf(plan.leftOut().keySet()),
                recopied,
                blueprint,
                replacement,
                start == Preflight.Start.FIRST || (start == Preflight.Start.FROM_BACKUP && block.target() != null)
                        ? 0
                        : stored.epoch(),
                gains,
                null);
    }

    /** Looks only at the tables that the pipeline has had. A type that is refused is reported with the target's other problems. */
    private List<TableName> retyped(Scope wanted, @Nullable TargetAdmin target) {
        ScopeDefinition had = stored.target()
                .map(progress -> ScopeDefinition.parse(progress.definition()))
                .orElse(ScopeDefinition.EMPTY);
        return !(target instanceof DatabaseAdmin database)
                ? List.of()
                : new Findings()
                        .find(() -> database.retyped(wanted.only(table -> had.hasHad(table.name()))))
                        .orElse(List.of());
    }

    /** What has been said for another scope is not said again. */
    void reportTables(Findings findings, Set<String> said) {
        report(ofTables, findings, said);
    }

    void reportSinks(Findings findings, Set<String> said) {
        report(ofSinks, findings, said);
    }

    private void report(Findings own, Findings findings, Set<String> said) {
        own.notes().forEach(note -> findings.note(block.label() != null ? block.label() + ": " + note : note));
        for (PenstockException problem : own.problems()) {
            if (block.label() == null || said.add(problem.sentence())) {
                findings.problem(block.blame(problem));
            }
        }
    }

    /** Returns whether the job would claim sinks that hold nothing of the scope. If the state knows the scope of a file without scopes, such sinks were lost instead. */
    private boolean joins(Preflight.Start start) {
        return start == Preflight.Start.AFRESH
                || (start == Preflight.Start.RESUME
                        && (all.isNew(block) || !block.id().equals(ScopeId.UNNAMED)));
    }

    private Scope resume(
            Scope wanted, @Nullable ScopeDefinition known, Preflight.Start start, Map<TableName, String> recopied) {
        if (known == null) {
            if (joins(start) || block.hasStream() || mayOutlastLog(wanted)) {
                return wanted.awaitingAll(ScopeDefinition.NEW_TABLE);
            }
            // An earlier first start has made these tables, and only an awaited table is altered.
            Scope altered = wanted.only(table -> retyped.contains(table.name()));
            return new Scope(
                            wanted.name(),
                            wanted.only(table -> !altered.has(table.id())).tables(),
                            altered.awaitingAll(RETYPED).awaited())
                    .awaitingRelatives();
        } else if (start == Preflight.Start.AFRESH) {
            return wanted.awaitingAll(gains ? GAINED : intent.afresh() ? SourceReviser.ASKED_FOR : UNSEEDED);
        }
        ScopeDefinition marked = known;
        for (Map.Entry<TableName, String> table : recopied.entrySet()) {
            marked = marked.outdating(table.getKey().toString(), table.getValue());
        }
        // Only a checkpoint has the old columns of a table that was altered, so until the job reads that, it is
        // awaited.
        boolean hasLog = start == Preflight.Start.RESUME
                && stored.written().map(Progress::position).isPresent();
        expected = SourceReviser.resume(
                wanted,
                hasLog ? marked.expecting(wanted) : marked,
                all.pipeline().followsDdl(),
                source);
        return SourceReviser.resume(wanted, marked, true, source);
    }

    /** A parallel first copy leaves the log unread until its end. Awaited tables are copied beside the log instead. */
    private boolean mayOutlastLog(Scope wanted) {
        Optional<CopyForecast> tight = source.forecastCopy(wanted.tables())
                .filter(forecast -> forecast.mayOutlastLog(all.pipeline().copyRowsPerSecond()));
        tight.ifPresent(forecast -> ofTables.note(
                "Copy the tables beside the log, a chunk at a time, because %s. A parallel copy needs the log for longer. %s"
                        .formatted(forecast.evidence(), forecast.remedy())));
        return tight.isPresent();
    }

    private void noteRevision(ScopeDefinition known, Scope wanted, Scope scope) {
        String otherwise = all.pipeline().followsDdl() ? "has the table copied again" : "stops the job";
        Set<TableName> renamed = new HashSet<>();
        for (Scope.Awaited table : scope.awaited()) {
            TableName name = table.plan().name();
            Optional<TableName> former = known.formerNameOf(table.plan(), scope);
            former.ifPresent(renamed::add);
            if (expected != null && expected.has(name)) {
                ofTables.note(
                        "Resume: %s goes on without a new copy if the log shows that no value has changed, though %s"
                                .formatted(name, table.reason()));
            } else if (former.isPresent()) {
                ofTables.note("Resume: %s was renamed to %s, and goes on without a new copy unless more has changed"
                        .formatted(former.get(), name));
            } else {
                boolean mayBeRenamed =
                        !table.vanished().isEmpty() && !table.plan().origins().isKnown();
                ofTables.note(ScopeDefinition.describeCopy(name, table.reason())
                        + (mayBeRenamed ? ", unless the log shows that it is a renamed one" : ""));
            }
        }
        known.leftBy(scope).stream()
                .filter(table -> !renamed.contains(table))
                .forEach(table -> ofTables.note("Stop following " + table));
        for (TablePlan table : scope.tables()) {
            wanted.table(table.id()).source().columnNames().stream()
                    .filter(column -> !table.source().columnNames().contains(column))
                    .forEach(column -> ofTables.note(
                            "Resume: %s has the new column %s, which %s unless its older rows all hold one value"
                                    .formatted(table.name(), column, otherwise)));
        }
    }

    private void checkSinks(
            Preflight.Start start, Scope scope, @Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        StoredProgress held = stored;
        boolean joins = joins(start);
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
                target.checkNames(scope, ofSinks).ifPresent(found -> {
                    target.check(found, false, ofSinks);
                    target.checkRevision(found, ofSinks);
                });
            }
            held.written()
                    .filter(any -> start == Preflight.Start.RESUME)
                    .ifPresent(written -> ofSinks.note("Resume: the %s is %s, and goes on from the job's state"
                            .formatted(
                                    target != null ? "target" : "backup",
                                    written.phase().label())));
        } else if (complete && target != null) {
            target.checkNames(scope, ofSinks);
        }
        if (rows != null) {
            replacement = rows.agree(intent.consent(), ofSinks);
        }
    }

    private RowsAtStake askTarget(Preflight.Start start, Scope takenOver, TargetAdmin target) {
        boolean takesOver =
                (start == Preflight.Start.AFRESH && !gains) || (start != Preflight.Start.RESUME && intent.replace());
        boolean turnsBack = intent.turnBack() && stored.target().isPresent();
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
        stored.target().filter(any -> !intent.replace()).ifPresent(Progress::requireBlank);
        if (target != null) {
            target.check(scope.wanted().only(table -> !retyped.contains(table.name())), true, ofSinks);
        }
    }

    private void checkReseeding(Scope scope, @Nullable TargetAdmin target, @Nullable RowsAtStake rows) {
        if (rows != null
                && !intent.replace()
                && stored.target().filter(progress -> !progress.isBlank()).isPresent()) {
            throw new PenstockException(
                    ErrorCode.TARGET_NOT_EMPTY,
                    "Cannot start from the backup: this pipeline has written to the target. " + rows.advice());
        } else if (target != null) {
            target.check(scope.wanted(), true, ofSinks);
        }
    }

    private Blueprint checkBuilding(Scope scope, DatabaseAdmin target) {
        Blueprint.Level level = requireNonNull(block.target()).create();
        Blueprint blueprint = new Blueprint(level, all.featuresOf(scope.tables(), level, source));
        target.checkBuilding(scope, blueprint, ofSinks);
        return blueprint;
    }

    private void requireDistinctTables(Scope scope, TargetAdmin target) {
        TargetGuard.of(block, target).requireApartFrom(source, scope, ErrorCode.BAD_PIPELINE_FILE);
        Set<TableName> reported = TargetNames.clashes(scope.tables()).keySet();
        for (TablePlan table : scope.tables()) {
            if (!all.reserve(target.identity(table)) && !reported.contains(table.name())) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot sync %s: on the target it would be the same table as another in the list. %s"
                                .formatted(
                                        table.name(),
                                        block.label() != null
                                                ? "Give each scope a database of its own, or schemas of its own with `schemas`."
                                                : "List only one, or give it a `rename`, as in `rename: other_name`."));
            }
        }
    }
}
