package io.penstock.job.run.embedded;

import static io.penstock.job.run.embedded.StateDirectory.flinkPath;

import io.penstock.job.flink.FlinkSettings;
import io.penstock.job.flink.JobFailures;
import io.penstock.job.run.JobMetrics;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.control.ScopeCommand;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.control.ScopeStatuses;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.executiongraph.ArchivedExecutionGraph;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.executiongraph.failover.ExecutionFailureHandler;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job on its own small Flink cluster. */
final class EmbeddedJob implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedJob.class);
    private static final long ANSWER_SECONDS = 120;

    private final PrivateCluster cluster;
    private final JobID id;
    private final Path run;

    /**
     * @param running whether it is up, and not between restarts
     * @param ended whether it has stopped for good
     * @param failure the newest, even if it has restarted since
     * @param retried whether Flink restarts after that failure
     * @param foreign whether that failure is of Flink or its disk, and not of a server or a store
     */
    record Health(
            boolean running,
            boolean ended,
            boolean checkpointed,
            @Nullable PenstockException failure,
            boolean retried,
            boolean foreign,
            long failureMillis) {}

    private EmbeddedJob(PrivateCluster cluster, JobID id, Path run) {
        this.cluster = cluster;
        this.id = id;
        this.run = run;
    }

    /** The options are the user's own, over ours. */
    static EmbeddedJob start(
            String name,
            Map<String, String> options,
            Consumer<StreamExecutionEnvironment> definition,
            Path run,
            Path scratch,
            @Nullable Path snapshot,
            JobMetrics metrics) {
        Configuration settings = FlinkSettings.of(name, options);
        settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, flinkPath(run.resolve("checkpoints")));
        settings.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false);
        if (!settings.contains(CoreOptions.TMP_DIRS)) {
            settings.set(CoreOptions.TMP_DIRS, scratch.toString());
        }
        settings.set(WebOptions.TMP_DIR, scratch.toString());
        if (snapshot != null) {
            settings.set(StateRecoveryOptions.SAVEPOINT_PATH, flinkPath(snapshot));
        }
        if (settings.get(StateBackendOptions.STATE_BACKEND).equals("rocksdb")) {
            WarmUp.ofRocksDb(scratch);
        }
        PrivateCluster cluster = null;
        try {
            StreamExecutionEnvironment environment = new StreamExecutionEnvironment(settings);
            definition.accept(environment);
            JobGraph graph = environment.getStreamGraph().getJobGraph();
            metrics.enlistIn(settings);
            cluster = new PrivateCluster(settings, environment.getParallelism());
            cluster.start();
            await(cluster.submitJob(graph));
            return new EmbeddedJob(cluster, graph.getJobID(), run);
        } catch (Exception e) {
            if (cluster != null) {
                shutDown(cluster);
            }
            PenstockException failure = explain(e);
            throw options.isEmpty()
                            || failure.code() != ErrorCode.INTERNAL
                            || PenstockException.findIn(e).isPresent()
                    ? failure
                    : FlinkSettings.invalid(e);
        }
    }

    URI restAddress() {
        return await(cluster.restAddressForOwner());
    }

    Health health() {
        ArchivedExecutionGraph graph = await(cluster.getArchivedExecutionGraph(id));
        ErrorInfo error = graph.getFailureInfo();
        Throwable failure =
                error == null ? null : error.getException().deserializeError(EmbeddedJob.class.getClassLoader());
        CheckpointStatsSnapshot checkpoints = graph.getCheckpointStatsSnapshot();
        return new Health(
                graph.getState() == JobStatus.RUNNING,
                graph.getState().isTerminalState(),
                checkpoints != null && checkpoints.getCounts().getNumberOfCompletedCheckpoints() > 0,
                failure == null ? null : explain(failure),
                failure != null && !ExecutionFailureHandler.isUnrecoverableError(failure),
                failure != null && JobFailures.isForeign(failure),
                error == null ? 0 : error.getTimestamp());
    }

    /** Returns none while the job starts, restarts or stops. */
    List<ScopeStatus> scopes() {
        try {
            return ((ScopeStatuses) cluster.deliverCoordinationRequestToCoordinator(
                                    id, ScopeCommand.OPERATOR_UID, new SerializedValue<>(ScopeCommand.LOOK))
                            .get(ANSWER_SECONDS, TimeUnit.SECONDS))
                    .scopes();
        } catch (IOException | ExecutionException | TimeoutException e) {
            LOG.debug("Cannot ask the job how its scopes are", e);
            return List.of();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw explain(e);
        }
    }

    CompletableFuture<String> checkpoint() {
        return cluster.triggerCheckpoint(id);
    }

    /**
     * The job is not drained, so that it can go on from the savepoint. During the copy, a split that is sent to a reader which has just
     * ended fails the job after its savepoint is complete. Nothing of ours is left to do by then, so that is a stop too.
     */
    CompletableFuture<String> stopWithSavepoint(StateDirectory state) {
        Path savepoints = run.resolve("savepoints");
        return cluster.stopWithSavepoint(id, flinkPath(savepoints), false, SavepointFormatType.NATIVE)
                .exceptionallyCompose(failure -> Optional.of(savepoints)
                        .filter(Files::exists)
                        .flatMap(state::newestSnapshotIn)
                        .map(savepoint -> CompletableFuture.completedFuture(flinkPath(savepoint)))
                        .orElseGet(() -> CompletableFuture.failedFuture(failure)));
    }

    /** Without a savepoint first, this leaves the newest checkpoint, as a crash would. */
    @Override
    public void close() {
        shutDown(cluster);
    }

    private static void shutDown(PrivateCluster cluster) {
        try {
            await(cluster.closeAsync());
        } catch (PenstockException e) {
            LOG.warn("Flink did not shut down cleanly", e);
        }
    }

    private static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.get(ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw explain(e);
        } catch (ExecutionException | TimeoutException e) {
            throw explain(e);
        }
    }

    private static PenstockException explain(Throwable failure) {
        return JobFailures.explain(failure, "See penstock.log in the state directory.");
    }
}
