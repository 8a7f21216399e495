package io.penstock.job.plan;

import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.Findings;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.sinks.backup.BackupAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.Replacement;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetEngine;
import java.util.Optional;
import java.util.stream.Stream;

/** What one scope's sinks held before a start. */
public record StoredProgress(Optional<Progress> target, Optional<Progress> backup) {
    static final StoredProgress NONE = new StoredProgress(Optional.empty(), Optional.empty());

    /** Empty if a sink would not say. */
    public static Optional<StoredProgress> of(PipelineScope scope, Findings findings) {
        try (TargetAdmin target = scope.targetEngine(Replacement.NONE)
                        .map(TargetEngine::openAdmin)
                        .orElse(null);
                BackupAdmin backup =
                        scope.backupSettings().map(BackupAdmin::new).orElse(null)) {
            return findings.find(() -> new StoredProgress(
                    Optional.ofNullable(target).flatMap(TargetAdmin::progress),
                    Optional.ofNullable(backup).flatMap(BackupAdmin::progress)));
        }
    }

    public boolean hasLineage(String lineage) {
        return all().anyMatch(progress -> progress.lineage().equals(lineage));
    }

    long epoch() {
        return target.or(() -> backup)
                .filter(progress -> !progress.isBlank())
                .map(Progress::epoch)
                .orElse(0L);
    }

    Optional<Progress> written() {
        return all().filter(progress -> !progress.isBlank()).findFirst();
    }

    boolean isClaimed() {
        return all().findAny().isPresent();
    }

    /** A backup is never replaced, so one that has begun can only be resumed. */
    boolean mayBegin(boolean replace) {
        return written().isEmpty() || (replace && backup.map(Progress::isBlank).orElse(true));
    }

    /** The target's counts first, since its tables must have every column that the job starts with. */
    Optional<ScopeDefinition> definition() {
        return definitions().reduce(ScopeDefinition::agreedWith);
    }

    public long newestCopy() {
        return definitions().mapToLong(ScopeDefinition::newestCopy).max().orElse(0);
    }

    private Stream<ScopeDefinition> definitions() {
        return all().map(progress -> ScopeDefinition.parse(progress.definition()));
    }

    private Stream<Progress> all() {
        return Stream.concat(target.stream(), backup.stream());
    }
}
