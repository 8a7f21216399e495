package io.penstock.job.copy;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Link;
import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.job.guard.Consent;
import io.penstock.job.guard.CopyPosition;
import io.penstock.job.guard.RowsAtStake;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.job.pipeline.TargetBlock;
import io.penstock.job.selection.ChosenTypes;
import io.penstock.job.selection.TableSelection;
import io.penstock.job.selection.TargetNames;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.backup.BackupRefresh;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Refresh;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a one-off copy does for one scope. Making it changes nothing.
 *
 * @param scope with every table awaited
 * @param target null if it has none
 * @param tip the newest window of the backup, if earlier copies have made a chain there
 */
public record CopyPlan(
        PipelineScope block,
        Scope scope,
        Blueprint blueprint,
        @Nullable TargetSettings target,
        @Nullable Link tip) {
    private static final String REASON = "`penstock copy` is at work, or was cut short";

    /** The plan may be used only if making it has added no problem to the findings. */
    public static CopyPlan of(PipelineScope written, SourceAdmin source, Consent consent, Findings findings) {
        if (written.hasStream()) {
            throw Streams.needsDatabase(
                    "make a one-off copy in",
                    requireNonNull(written.target()).endpoint(),
                    "Use `penstock run FILE --until-caught-up`.");
        }
        PipelineScope block = written.forCopy();
        Link tip = block.backupSettings()
                .flatMap(settings -> findings.find(() -> tipOf(settings, consent, findings)))
                .flatMap(found -> found)
                .orElse(null);
        try (DatabaseAdmin target =
                block.target() == null ? null : block.targetEngine().openAdmin()) {
            ScopeDefinition earlier = Optional.ofNullable(target)
                    .flatMap(TargetAdmin::progress)
                    .map(Progress::definition)
                    .or(() ->
                            Optional.ofNullable(tip).map(link -> link.manifest().definition()))
                    .map(ScopeDefinition::parse)
                    .orElse(null);
            // Only masks make a difference between the tables that the last copy had and new ones.
            TableSelection.Plan plan = TableSelection.plan(
                    block.name(), block.tables(), source, block.maskKey() == null ? null : earlier, findings);
            if (earlier == null && block.hasPast()) {
                findings.note(MaskAdvice.REMEMBERED);
            }
            MaskAdvice.heldBack(ScopeDefinition.of(plan.scope())).forEach(findings::note);
            if (earlier != null) {
                MaskAdvice.changed(plan.scope(), earlier).forEach(findings::note);
            }
            ChosenTypes.check(block.tables(), source, plan.scope(), false, findings);
            long copy = Math.max(System.currentTimeMillis(), earlier == null ? 0 : earlier.newestCopy() + 1);
            ScopeDefinition ancestors = earlier == null || block.maskKey() == null ? ScopeDefinition.EMPTY : earlier;
            Scope scope = plan.scope().awaitingAll(REASON).replanned(table -> ancestors.traced(table.fromCopy(copy)));
            CopyPlan unfit = new CopyPlan(block, scope, Blueprint.KEYS_ONLY, null, tip);
            if (!plan.complete() || !findings.problems().isEmpty()) {
                return unfit;
            } else if (scope.awaited().isEmpty()) {
                findings.problem(
                        ErrorCode.BAD_PIPELINE_FILE, "Cannot copy: every table is held back. Name one in the file.");
                return unfit;
            }
            MaskAdvice.notes(scope.wanted(), block.maskKey(), source).forEach(findings::note);
            Blueprint.Level level = block.backup() != null
                    ? Blueprint.Level.FULL
                    : requireNonNull(block.target()).create();
            CopyPlan ofSource = new CopyPlan(
                    block,
                    scope,
                    new Blueprint(level, source.features(scope.wanted().tables(), level)),
                    null,
                    tip);
            return target == null ? ofSource : ofSource.withTarget(target, source, consent, findings);
        }
    }

    /** The target comes first, if there is one. */
    List<Supplier<Refresh>> destinations() {
        List<Supplier<Refresh>> destinations = new ArrayList<>();
        if (target != null) {
            destinations.add(() -> Engines.target(target).openRefresh(scope, blueprint));
        }
        block.backupSettings()
                .ifPresent(settings ->
                        destinations.add(() -> new BackupRefresh(settings, scope.wanted(), blueprint, tip)));
        return destinations;
    }

    private CopyPlan withTarget(DatabaseAdmin admin, SourceAdmin source, Consent consent, Findings findings) {
        Scope wanted = scope.wanted();
        TargetBlock written = requireNonNull(block.target());
        TargetNames.requireSchemas(written.schemas().keySet(), wanted.tables(), source, findings);
        TargetGuard guard = TargetGuard.of(block, admin);
        guard.requireApartFrom(source, wanted, ErrorCode.TARGET_IS_SOURCE);
        RowsAtStake rows = guard.beforeCopy(block.source(), wanted);
        // Nobody is there to ask at night, and what an earlier copy has created was only ever a copy.
        OnDrop usual = consent.replaces() && admin.hasCreatedAll() ? OnDrop.DROP : OnDrop.STOP;
        Blueprint structure = blueprint.at(written.create());
        try (DatabaseAdmin checked =
                Engines.target(block.targetSettings(Replacement.NONE, usual)).openAdmin()) {
            checked.checkNames(scope, findings).ifPresent(found -> {
                checked.check(found, false, findings);
                checked.checkRevision(found, findings);
            });
            if (findings.problems().isEmpty()) {
                checked.checkBuilding(wanted, structure, findings);
            }
        }
        // The remedy for rows in the way would do harm where the tables are another pipeline's.
        Replacement replacement = findings.problems().isEmpty() ? rows.agree(consent, findings) : Replacement.NONE;
        return new CopyPlan(block, scope, structure, block.targetSettings(replacement, usual), tip);
    }

    private static Optional<Link> tipOf(BackupSettings settings, Consent consent, Findings findings) {
        try (BackupAdmin backup = new BackupAdmin(settings)) {
            Link tip = backup.tip().orElse(null);
            if (tip == null && backup.progress().isEmpty()) {
                backup.requireFree();
                findings.note("Backup: write a full copy");
                return Optional.empty();
            } else if (tip == null
                    || CopyPosition.parse(tip.manifest().end().position()).isEmpty()
                    || !tip.manifest()
                            .origin()
                            .equals(settings.origin(tip.manifest().origin().lineage()))) {
                throw new PenstockException(
                        ErrorCode.BACKUP_NOT_EMPTY,
                        "Cannot copy to %s: it holds the backup of a job, or of another file's copies. Choose another path."
                                .formatted(settings.access().location()));
            } else if (!consent.replaces()) {
                throw new PenstockException(
                        ErrorCode.BACKUP_NOT_EMPTY,
                        "Cannot copy to %s: it holds an earlier copy. With `penstock ... --replace`, the new one becomes its newest restore point."
                                .formatted(settings.access().location()));
            }
            backup.checkResume();
            findings.note("Backup: add a restore point");
            return Optional.of(tip);
        }
    }
}
