package io.penstock.job;

import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.backup.BackupAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sources.engine.SourceAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that the source and the sinks are ready for the kind of start that lies ahead. */
final class StartCheck {
    private final SourceAdmin source;
    private final @Nullable TargetAdmin target;
    private final @Nullable BackupAdmin backup;
    private final boolean whole;
    private final Findings findings;
    private Scope scope;
    private boolean replaces;
    private boolean resumes;

    /** The scope is whole if every table of the file could be planned. */
    StartCheck(
            SourceAdmin source,
            @Nullable TargetAdmin target,
            @Nullable BackupAdmin backup,
            Scope scope,
            boolean whole,
            Findings findings) {
        this.source = source;
        this.target = target;
        this.backup = backup;
        this.scope = scope;
        this.whole = whole;
        this.findings = findings;
    }

    /** What the sinks say was copied, unless this is a first start. {@link #check} reports a sink that cannot say. */
    static Optional<ScopeDefinition> copied(
            Preflight.State state, @Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        List<Progress> claims = new ArrayList<>();
        if (state != Preflight.State.ABSENT) {
            new Findings().attempt(() -> {
                Optional.ofNullable(target).flatMap(TargetAdmin::progress).ifPresent(claims::add);
                Optional.ofNullable(backup).flatMap(BackupAdmin::progress).ifPresent(claims::add);
            });
        }
        return claims.stream()
                .filter(claim -> state == Preflight.State.PRESENT || !claim.isBlank())
                .findFirst()
                .map(claim -> ScopeDefinition.parse(claim.definition()));
    }

    /** As the job must start with it. */
    Scope scope() {
        return scope;
    }

    boolean replaces() {
        return replaces;
    }

    void check(Preflight.State state, boolean replace) {
        Optional<Progress> ofTarget = target == null ? Optional.empty() : target.progress();
        Optional<Progress> ofBackup = backup == null ? Optional.empty() : backup.progress();
        Optional<Progress> written = ofTarget.filter(progress -> !progress.isBlank())
                .or(() -> ofBackup.filter(progress -> !progress.isBlank()));
        // A backup is never replaced, so one that has begun can only be resumed.
        boolean mayBegin =
                written.isEmpty() || (replace && ofBackup.map(Progress::isBlank).orElse(true));
        if (state == Preflight.State.ABSENT || (state == Preflight.State.UNKNOWN && mayBegin)) {
            replaces = replace;
            checkFirstStart(replace ? Optional.empty() : ofTarget, ofTarget.isPresent() || ofBackup.isPresent());
        } else if (written.isPresent() && whole) {
            checkResume(ofTarget, ofBackup, written.get());
        } else if (whole) {
            // The checkpoint may be older than the claim on the sinks, and only the job can tell.
            ofTarget.or(() -> ofBackup)
                    .ifPresent(claimed -> new Findings()
                            .attempt(() -> scope =
                                    ScopeDefinition.parse(claimed.definition()).narrow(scope)));
        }
    }

    void checkReseeding(ScopeDefinition definition, boolean replace) {
        if (whole) {
            scope = definition.narrow(scope);
            source.checkResume(findings);
        }
        if (target != null) {
            if (!replace
                    && target.progress().filter(progress -> !progress.isBlank()).isPresent()) {
                throw new PenstockException(
                        ErrorCode.TARGET_NOT_EMPTY,
                        "Cannot start from the backup: this pipeline has written to the target. Add --replace to delete its rows.");
            }
            target.check(scope, true, findings);
        }
    }

    /** After the other checks. The source's catalog is read only for a start that may create tables. */
    Blueprint checkBuilding(Blueprint.Level level) {
        if (target == null) {
            return Blueprint.KEYS_ONLY;
        }
        Blueprint blueprint = resumes || level == Blueprint.Level.KEYS
                ? Blueprint.KEYS_ONLY
                : new Blueprint(level, source.features(scope.tables()));
        target.checkBuilding(scope, blueprint, findings);
        return blueprint;
    }

    private void checkFirstStart(Optional<Progress> ofTarget, boolean restart) {
        if (backup != null) {
            findings.attempt(backup::requireFree);
            findings.note("Backup: write a full copy, then a window at a time");
        }
        ofTarget.ifPresent(Progress::requireBlank);
        if (whole) {
            source.checkFirstStart(scope.followed(), restart, findings);
        }
        if (target != null) {
            target.check(scope, true, findings);
        }
    }

    private void checkResume(Optional<Progress> ofTarget, Optional<Progress> ofBackup, Progress written) {
        resumes = true;
        Scope planned = scope;
        // Either sink can have heard of a new column first. The target's tables must have every one that the job starts
        // with.
        for (Progress progress :
                Stream.concat(ofBackup.stream(), ofTarget.stream()).toList()) {
            scope = ScopeDefinition.parse(progress.definition()).narrow(planned);
        }
        for (TablePlan table : planned.tables()) {
            List<String> known = scope.table(table.id()).source().columnNames();
            table.source().columnNames().stream()
                    .filter(column -> !known.contains(column))
                    .forEach(column -> findings.note(
                            "Resume: %s has the new column %s, which stops the job unless it was added nullable and without a default"
                                    .formatted(table.name(), column)));
        }
        source.checkResume(findings);
        if (backup != null) {
            backup.checkResume();
        }
        if (target != null) {
            target.check(scope, false, findings);
        }
        findings.note("Resume: the %s is %s, and needs the state that it was written with"
                .formatted(target != null ? "target" : "backup", written.phase().label()));
    }
}
