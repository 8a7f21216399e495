package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The harness's two kinds of cluster each run the jar, and listen on loopback alone. */
class StockClusterTest {
    @Test
    void aSessionRunsWhatIsSubmitted() throws IOException {
        try (SmallPipeline pipeline = SmallPipeline.onPostgres();
                FlinkCluster cluster = FlinkCluster.session(Map.of(), Map.of(), 1)) {
            submit(pipeline, cluster);
            assertListensOnLoopback(cluster);
            assertKeepsStatePrivate(cluster);
        }
    }

    @Test
    @Tag("long")
    void aSessionGoesOnAfterLosingItsTaskManager() {
        try (SmallPipeline pipeline = SmallPipeline.onPostgres();
                FlinkCluster cluster = FlinkCluster.session(Map.of(), Map.of(), 1)) {
            submit(pipeline, cluster);
            String job = cluster.get("/jobs").at("/jobs/0/id").asText();

            cluster.killTaskManager(cluster.busyTaskManager(job));
            cluster.startTaskManager();
            pipeline.addRows();

            pipeline.awaitDelivery(cluster);
            assertThat(cluster.busyTaskManager(job)).isEqualTo(1);
            assertThat(cluster.logs()).contains("-client-", "==> jobmanager", "==> taskmanager-1");
        }
    }

    @Test
    @Tag("long")
    void anApplicationRunsFromUsrlib() {
        try (SmallPipeline pipeline = SmallPipeline.onPostgres();
                FlinkCluster cluster = FlinkCluster.application(
                        Map.of(), Map.of(), "run", pipeline.file().toString())) {
            pipeline.awaitDelivery(cluster);
            assertListensOnLoopback(cluster);
        }
    }

    @Test
    @Tag("long")
    void aJobInASessionIsPausedAndResumed() {
        try (SmallPipeline pipeline = SmallPipeline.onPostgres();
                FlinkCluster cluster = FlinkCluster.session(Map.of(), Map.of(), 1)) {
            submit(pipeline, cluster);

            assertThat(Cli.runHere("pause", pipeline.file(), "--cluster", cluster.rest())
                            .output())
                    .contains("is paused");
            pipeline.addRows();
            assertThat(Cli.runHere("status", pipeline.file(), "--cluster", cluster.rest())
                            .output())
                    .containsPattern("Phase: +paused");
            assertThat(Cli.runHere("resume", pipeline.file(), "--cluster", cluster.rest())
                            .output())
                    .contains("with no copy");
            pipeline.awaitDelivery(cluster);
        }
    }

    private static void submit(SmallPipeline pipeline, FlinkCluster cluster) {
        Cli.Result submitted = cluster.flink("run", "--detached", FlinkCluster.jar(), "run", pipeline.file());
        assertThat(submitted.exitCode()).as(submitted.output()).isZero();
        pipeline.awaitDelivery(cluster);
    }

    private static void assertKeepsStatePrivate(FlinkCluster cluster) throws IOException {
        try (Stream<Path> folders = Files.find(
                cluster.folder(), 4, (path, attributes) -> path.toString().matches(".*/job_\\w+_op_[^/]*"))) {
            assertThat(folders)
                    .isNotEmpty()
                    .allSatisfy(
                            folder -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                                    .isEqualTo("rwx------"));
        }
    }

    private static void assertListensOnLoopback(FlinkCluster cluster) {
        for (long pid : List.of(cluster.jobManagerPid(), cluster.taskManagerPid(0))) {
            assertThat(ListeningSockets.addressesOf(pid)).containsExactly(ListeningSockets.LOOPBACK);
        }
    }
}
