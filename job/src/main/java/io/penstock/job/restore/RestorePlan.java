package io.penstock.job.restore;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import io.penstock.functions.ScopedStream;
import io.penstock.job.engines.Engines;
import io.penstock.job.graph.SyncJob;
import io.penstock.job.guard.Consent;
import io.penstock.job.guard.Provenance;
import io.penstock.job.guard.RowsAtStake;
import io.penstock.job.guard.TargetGuard;
import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Timings;
import io.penstock.sinks.Sinks;
import io.penstock.sinks.dispatch.SinkConfig;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.DatabaseAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.target.TargetDestination;
import io.penstock.sources.ScopeSource;
import io.penstock.sources.backup.BackupEngine;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.plan.Seed;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.plan.StoredCopy;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * A restore whose part of the chain has passed the guard, and whose target is fit for it. Nothing has been changed yet.
 *
 * @param point where it ends; null for a follower
 * @param resumed whether it goes on from what an earlier follower stored in the target
 * @param rows of the copy that it starts with
 */
public record RestorePlan(
        RestoreRequest request,
        TargetSettings target,
        Scope scope,
        Blueprint blueprint,
        String lineage,
        Seed seed,
        BackupEngine source,
        @Nullable RestorePoint point,
        boolean resumed,
        long rows,
        List<String> notes) {
    /** Keeps a restored target from passing for the pipeline's own. */
    private static final String LINEAGE_PREFIX = "restore-";

    public static RestorePlan of(RestoreRequest request) {
        return of(request, null);
    }

    /** The progress row gets the name, in place of the pipeline's. */
    public static RestorePlan of(RestoreRequest request, @Nullable String name) {
        try (Backup backup = request.backup().open()) {
            Chain chain = Chain.of(backup);
            request.expectedHashes().forEach(chain::requireHolds);
            return request.follow() && !request.consent().replaces()
                    ? resume(request, chain).orElseGet(() -> afresh(request, backup, chain, name))
                    : afresh(request, backup, chain, name);
        }
    }

    /** Returns the advice for a restore or a follower that cannot go on from what its target holds. */
    public static String adviceToStartOver(RestoreRequest request) {
        try (Backup backup = request.backup().open()) {
            Manifest tip = Chain.of(backup).newest().orElseThrow();
            try (TargetAdmin admin = Engines.target(targetOf(request, tip)).openAdmin()) {
                return new TargetGuard(admin, request.target(), tip.origin().pipeline())
                        .rowsIn(request.tablesOf(tip, tip))
                        .advice();
            }
        }
    }

    /** Creates the target's tables, or empties them. */
    public void claimTarget() {
        if (!resumed) {
            Engines.target(target).progress(scope, blueprint).claim(lineage);
        }
    }

    /** Builds what has waited for the rows, once the job has reached the point and ended. It leaves nothing of ours on the target but a receipt. */
    public BuildStatus finish(int connections) {
        TargetEngine engine = Engines.target(target);
        BuildStatus built = blueprint.level() == Blueprint.Level.KEYS
                ? BuildStatus.NOTHING
                : engine.build(RestoredStructure.asUnrelatedSubsets(scope.wanted()), blueprint, lineage, connections);
        try (DatabaseAdmin admin = engine.openAdmin()) {
            admin.finishRestore(scope.wanted());
        }
        return built;
    }

    public String jobName() {
        return "restore of " + scope.name();
    }

    /** Returns whether the target has reached the point. */
    public boolean isDone(Progress progress) {
        String position = progress.position();
        return progress.phase() == Phase.LIVE
                && position != null
                && progress.lineage().equals(lineage)
                && source().isDone(position);
    }

    /** The backup's files are read in parallel, and its changes by one subtask. */
    public void define(StreamExecutionEnvironment environment) {
        TargetEngine engine = Engines.target(target);
        ScopeSource changes = new ScopeSource(
                new SourceConfig(
                        source,
                        scope,
                        engine.progress(scope, blueprint),
                        new ChainReviser(
                                request.backup(),
                                request.tables(),
                                request.names(),
                                request.target(),
                                point == null ? null : scope.wanted(),
                                blueprint),
                        new StoredCopy(BackupRows.from(request.backup()), seed, null)),
                lineage,
                new FirstReleaseSplits());
        SinkConfig sinks = new SinkConfig(
                List.of(new SinkConfig.ScopeSinks(
                        ScopeId.UNNAMED, scope.name(), List.of(new TargetDestination(engine, scope, blueprint)))),
                source.positions(),
                lineage,
                Timings.DEFAULT,
                SinkConfig.DEFAULT_BACKLOG_BYTES);
        Sinks.writeLog(
                Sinks.writeFirstCopy(ScopedStream.ofUnfiltered(SyncJob.read(environment, changes, "Backup")), sinks),
                sinks);
    }

    /** A follower needs no state but the target's progress row. */
    private static Optional<RestorePlan> resume(RestoreRequest request, Chain chain) {
        return chain.newest().flatMap(tip -> {
            TargetSettings target = targetOf(request, tip);
            try (TargetAdmin admin = Engines.target(target).openAdmin()) {
                Progress progress =
                        admin.progress().filter(stored -> isOurs(stored, tip)).orElse(null);
                String position = progress == null ? null : progress.position();
                if (progress == null || position == null) {
                    return Optional.empty();
                }
                ScopeDefinition known = ScopeDefinition.parse(progress.definition());
                Scope wanted = request.tablesOf(tip, tip);
                Scope scope = ChainReviser.resume(known, wanted);
                Findings findings = new Findings();
                // The target has yet to be altered, so it is checked as if each altered table were to be copied.
                admin.checkNames(known.resume(wanted, true), findings).ifPresent(found -> {
                    admin.check(found, false, findings);
                    admin.checkRevision(found, findings);
                });
                findings.throwFirstProblem();
                Seed seed = BackupEngine.resume(position, requireNonNull(progress.horizon()));
                return Optional.of(new RestorePlan(
                        request,
                        target,
                        scope,
                        Blueprint.KEYS_ONLY,
                        progress.lineage(),
                        seed,
                        follower(request),
                        null,
                        true,
                        0,
                        List.of()));
            }
        });
    }

    private static RestorePlan afresh(RestoreRequest request, Backup backup, Chain chain, @Nullable String name) {
        ChainStretch route = request.follow() ? chain.toTip() : chain.to(request.goal());
        RestorePoint point = request.follow() ? null : route.point();
        Manifest last = route.last().manifest();
        Manifest window = point == null ? last : chain.manifestOf(point);
        request.names().requireSchemasOf(window);
        Scope wanted = request.tablesOf(window, chain.newest().orElse(last));
        String pipeline = Objects.requireNonNullElse(name, last.origin().pipeline());
        Consent consent = request.follow() && !request.consent().replaces() && wasCutShort(request, last)
                ? Consent.OWN_ROWS
                : request.consent();
        Findings findings = new Findings();
        Blueprint blueprint = point == null || request.create() == Blueprint.Level.KEYS
                ? Blueprint.KEYS_ONLY
                : RestoredStructure.at(point, backup, chain, wanted, request.create(), findings);
        Scope scope;
        Replacement replacement;
        try (DatabaseAdmin admin =
                Engines.target(targetOf(request, pipeline, Replacement.NONE)).openAdmin()) {
            Optional<Progress> earlier = admin.progress();
            RowsAtStake rows = new TargetGuard(admin, request.target(), pipeline)
                    .beforeRestore(Provenance.of(last), wanted, consent.replaces() || request.follow());
            if (!consent.replaces()
                    && earlier.filter(progress -> !progress.isBlank()).isPresent()) {
                throw new PenstockException(
                        ErrorCode.TARGET_NOT_EMPTY,
                        "Cannot restore to %s: the pipeline %s, or a restore of it, has written there. %s"
                                .formatted(request.target(), pipeline, rows.advice()));
            }
            ScopeDefinition replaced = earlier.filter(progress -> consent.replaces() && isOurs(progress, last))
                    .map(progress -> ScopeDefinition.parse(progress.definition()))
                    .orElse(ScopeDefinition.EMPTY);
            scope = startingFrom(route.base(), wanted, replaced);
            admin.check(wanted.only(table -> scope.has(table.id()) || !replaced.hasPlaced(table)), true, findings);
            if (blueprint.level() != Blueprint.Level.KEYS && findings.problems().isEmpty()) {
                admin.checkBuilding(RestoredStructure.asUnrelatedSubsets(wanted), blueprint, findings);
            }
            replacement = rows.agree(consent, findings);
        }
        findings.throwFirstProblem();
        TargetSettings target = targetOf(request, pipeline, replacement);
        Manifest base = route.base().manifest();
        Set<String> names = base.byLabel(scope.tables()).keySet();
        long rows = base.filesOf(FileEntry.Kind.ROWS).stream()
                .filter(file -> names.contains(file.table()))
                .mapToLong(FileEntry::rows)
                .sum();
        return new RestorePlan(
                request,
                target,
                scope,
                blueprint,
                lineageOf(last) + UUID.randomUUID(),
                BackupEngine.seed(route.base(), scope),
                point == null ? follower(request) : new BackupEngine(request.backup(), route.base(), point),
                point,
                false,
                rows,
                findings.notes());
    }

    /** Only an awaited table can get other rows than the base's, or other columns than an earlier restore gave it. */
    private static Scope startingFrom(Link base, Scope wanted, ScopeDefinition replaced) {
        Predicate<TablePlan> seeded = BackupEngine.isSeededBy(base)
                .and(table -> !replaced.hasPlaced(table)
                        || replaced.recordOf(table.name()).orElseThrow().isLike(table));
        return new Scope(
                wanted.name(),
                wanted.only(seeded).tables(),
                wanted.only(seeded.negate())
                        .awaitingAll("the pipeline has copied or altered it")
                        .awaited());
    }

    /** Returns whether the target has only a part of the copy, from a follower of this chain that was killed. */
    private static boolean wasCutShort(RestoreRequest request, Manifest chain) {
        try (TargetAdmin admin = Engines.target(targetOf(request, chain)).openAdmin()) {
            return admin.progress()
                    .filter(progress -> isOurs(progress, chain) && progress.position() == null)
                    .map(progress -> ScopeDefinition.parse(progress.definition()))
                    .filter(made -> request.tablesOf(chain, chain).tables().stream()
                            .allMatch(table -> made.targetNames()
                                    .contains(table.targetName().qualified(TableName.PUBLIC))))
                    .isPresent();
        }
    }

    private static BackupEngine follower(RestoreRequest request) {
        return new BackupEngine(
                request.backup(),
                request.tables().isEmpty() ? BackupEngine.Recopies.OUTDATE_ANY : BackupEngine.Recopies.OUTDATE_CHOSEN);
    }

    private static boolean isOurs(Progress progress, Manifest chain) {
        return progress.lineage().startsWith(lineageOf(chain));
    }

    private static String lineageOf(Manifest chain) {
        return LINEAGE_PREFIX + chain.origin().lineage() + "-";
    }

    private static TargetSettings targetOf(RestoreRequest request, Manifest chain) {
        return targetOf(request, chain.origin().pipeline(), Replacement.NONE);
    }

    private static TargetSettings targetOf(RestoreRequest request, String pipeline, Replacement replacement) {
        return new TargetSettings(request.target(), pipeline, request.unfitValues(), replacement, request.onDrop());
    }
}
