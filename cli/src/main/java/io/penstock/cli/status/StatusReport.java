package io.penstock.cli.status;

import io.penstock.backup.Link;
import io.penstock.cli.common.ScopeWords;
import io.penstock.job.flink.ScopeControl;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sources.engine.admin.LogRetention;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} prints.
 *
 * @param state the phase while a job keeps it so; otherwise starting, waiting, retrying, stopped, failed, killed or cut-over
 * @param phase the stored one, unless the job says that the scope is behind, failed, pausing, paused or cut-over
 * @param copiedAt the moment that the target shows, if it has a one-off copy and no job
 * @param scopeError why the job has left this scope behind
 * @param needsCopy whether it can catch up only by a copy of every table
 * @param reading whether a job is connected to the source's log; null if the source cannot tell
 * @param logRetentionMillis for how long the source keeps log, read or not; null if it keeps what we need
 * @param logExpiresInMillis the least time until it drops log that has not been read
 * @param bottleneck the party that waitingOn names
 * @param newTables those that the file asks for and that are not synced
 * @param newTableProblems why each is not
 * @param heldBack by table, the new columns that a scope with masks does not deliver until the file names them
 * @param copying the tables that keep the scope from being live until they have been copied, each with its reason
 * @param toBuild the indexes and constraints that created tables have yet to get
 * @param leftOut what they will never get, each with its reason
 * @param healthy null without --max-lag
 */
public record StatusReport(
        String name,
        String state,
        String phase,
        boolean cutOver,
        @Nullable String copiedAt,
        @Nullable String scopeError,
        boolean needsCopy,
        String job,
        @Nullable Boolean reading,
        @Nullable Long lagMillis,
        @Nullable String position,
        long copiedRows,
        long movedIn,
        long movedOut,
        long updated,
        @Nullable Long retainedLogBytes,
        @Nullable Long logHeadroomBytes,
        @Nullable Long logRetentionMillis,
        @Nullable Long logExpiresInMillis,
        @Nullable String logPlace,
        @Nullable String logLost,
        @Nullable String logWarning,
        @Nullable String bottleneck,
        @Nullable String waitingOn,
        @Nullable String lastError,
        @Nullable String lastErrorAt,
        @Nullable NewestWindow backup,
        List<String> newTables,
        List<String> newTableProblems,
        Map<String, List<String>> heldBack,
        Map<String, String> copying,
        List<String> toBuild,
        List<String> leftOut,
        @Nullable Boolean healthy,
        List<String> problems) {

    /**
     * The newest window of the backup. What has come since is in the open window, which cannot be restored yet.
     *
     * @param hash of its manifest, to keep elsewhere for {@code --expect-hash}
     */
    public record NewestWindow(long window, String lastCommit, boolean live, String hash) {
        static NewestWindow of(Link tip) {
            return new NewestWindow(
                    tip.window(),
                    Instant.ofEpochMilli(tip.manifest().times().lastCommit()).toString(),
                    tip.manifest().end().live(),
                    tip.hash());
        }
    }

    /** The problems are null unless health was asked about. */
    public static StatusReport of(Pipeline file, Observation seen, @Nullable List<String> problems) {
        PipelineScope block = seen.block();
        Optional<ScopeStatus> trouble = seen.trouble(file);
        Optional<Progress> progress = Optional.ofNullable(seen.progress());
        ScopeDefinition definition = progress.map(stored -> ScopeDefinition.parse(stored.definition()))
                .orElse(ScopeDefinition.EMPTY);
        Optional<Observation.Source> source = Optional.ofNullable(seen.source());
        Optional<SourceAdmin.Status> status = source.map(Observation.Source::status);
        Optional<LogRetention> logRetention = source.map(Observation.Source::logRetention);
        Optional<Bottleneck> bottleneck = Bottleneck.of(block, file.copyRowsPerSecond(), seen)
                // The job waits on the source for its other scopes, and not for one that it does not write.
                .filter(found -> !found.party().equals(Bottleneck.SOURCE)
                        || trouble.filter(own -> own.state() != ScopeStatus.State.BEHIND)
                                .isEmpty());
        String phase = trouble.map(ScopeWords::label)
                .or(() -> progress.map(stored -> stored.phase().label()))
                .or(() -> Optional.ofNullable(seen.copiedAt()).map(time -> "copied"))
                .orElse(seen.failures().isEmpty() ? "not-started" : "unknown");
        return new StatusReport(
                block.name(),
                trouble.isPresent() ? phase : seen.activity().orElse(phase),
                phase,
                seen.cutOver(),
                Objects.toString(seen.copiedAt(), null),
                trouble.filter(any -> !seen.cutOver())
                        .flatMap(ScopeControl::failureOf)
                        .map(PenstockException::sentence)
                        .orElse(null),
                trouble.filter(any -> !seen.cutOver())
                        .map(ScopeStatus::needsCopy)
                        .orElse(false),
                seen.job().state().label(),
                status.map(SourceAdmin.Status::reading).orElse(null),
                seen.lag().map(Duration::toMillis).orElse(null),
                progress.map(Progress::position).orElse(null),
                progress.map(Progress::copiedRows).orElse(0L),
                progress.map(Progress::movedIn).orElse(0L),
                progress.map(Progress::movedOut).orElse(0L),
                progress.map(Progress::updated).orElse(0L),
                status.map(SourceAdmin.Status::retainedBytes).orElse(null),
                status.map(SourceAdmin.Status::headroomBytes).orElse(null),
                logRetention.map(LogRetention::expiry).map(Duration::toMillis).orElse(null),
                seen.logExpiresIn().map(Duration::toMillis).orElse(null),
                logRetention.map(LogRetention::place).orElse(null),
                logRetention.map(LogRetention::lost).orElse(null),
                source.map(Observation.Source::logWarning).orElse(null),
                bottleneck.map(Bottleneck::party).orElse(null),
                bottleneck.map(Bottleneck::text).orElse(null),
                seen.job().lastError(),
                Optional.ofNullable(seen.job().lastErrorAt())
                        .map(time ->
                                Instant.ofEpochSecond(time.getEpochSecond()).toString())
                        .orElse(null),
                Optional.ofNullable(seen.newestWindow()).map(NewestWindow::of).orElse(null),
                source.stream()
                        .flatMap(known -> known.unsynced().keySet().stream())
                        .map(TableName::toString)
                        .toList(),
                source.map(known -> List.copyOf(known.unsynced().values())).orElse(List.of()),
                definition.heldBackColumns(),
                definition.staleTables(),
                seen.building().pending(),
                seen.building().leftOut(),
                problems == null ? null : problems.isEmpty(),
                problems == null ? List.of() : problems);
    }
}
