package io.penstock.job.plan;

import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.sinks.backup.admin.BackupAdmin;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one scope's sinks held before a start. */
public record StoredProgress(Optional<Progress> target, Optional<Progress> backup, boolean cutOver) {
    static final StoredProgress NONE = new StoredProgress(Optional.empty(), Optional.empty(), false);

    public static StoredProgress of(PipelineScope block) {
        try (OpenSinks sinks = OpenSinks.of(block)) {
            return sinks.stored();
        }
    }

    static StoredProgress read(@Nullable TargetAdmin target, @Nullable BackupAdmin backup) {
        Optional<Progress> ofTarget = Optional.ofNullable(target).flatMap(TargetAdmin::progress);
        return new StoredProgress(
                ofTarget,
                Optional.ofNullable(backup).flatMap(BackupAdmin::progress),
                target != null && ofTarget.isPresent() && target.cutoverNote().isPresent());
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

    public Optional<Progress> written() {
        return all().filter(progress -> !progress.isBlank()).findFirst();
    }

    boolean isClaimed() {
        return all().findAny().isPresent();
    }

    /** A backup is never replaced, so one that has begun can only be resumed. */
    boolean mayBegin(boolean replace) {
        return written().isEmpty() || (replace && backup.map(Progress::isBlank).orElse(true));
    }

    /** The target's definition counts first, since its tables must have every column that the job starts with. */
    Optional<ScopeDefinition> definition() {
        return definitions().reduce(ScopeDefinition::agreedWith);
    }

    /** Returns the definition of the first sink that has had any table. */
    Optional<ScopeDefinition> begunDefinition() {
        return definitions().filter(ScopeDefinition::hasBegun).findFirst();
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
