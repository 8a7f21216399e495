package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Commands;
import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each job has a class loader of its own. A session that kept them would run out of metaspace. */
@Tag("long")
class ClassLeakTest {
    private static final int ROUNDS = 2;
    // Java 17 caches the method handles behind a record's equals and hashCode, which hold the newest job that used
    // them.
    private static final long KEPT_BY_THE_JDK = 1;
    private static final String JOB_LOADER = "org.apache.flink.util.ChildFirstClassLoader";
    // The JVM clears soft references before it runs out of metaspace, so they are no leak. This makes it do so at once.
    private static final String NO_SOFT_CACHES = "-XX:SoftRefLRUPolicyMSPerMB=0";
    private static final List<Supplier<SmallPipeline>> PIPELINES =
            List.of(SmallPipeline::onPostgres, () -> SmallPipeline.onMysql().backedUpToS3(), SmallPipeline::fromVitess);

    @Test
    void cancelledJobsLeaveNoClassLoaderBehind() {
        Map<String, String> options =
                Map.of("env.java.opts.jobmanager", NO_SOFT_CACHES, "env.java.opts.taskmanager", NO_SOFT_CACHES);
        try (FlinkCluster cluster =
                FlinkCluster.session(options, Servers.sharedS3().environment(), 1)) {
            for (int round = 0; round < ROUNDS; round++) {
                PIPELINES.forEach(pipeline -> submitAndCancel(cluster, pipeline));
            }

            Wait.patiently("the jobs' class loaders go")
                    .pollInterval(Duration.ofSeconds(2))
                    .untilAsserted(() -> assertThat(jobLoaders(cluster))
                            .as("those of the JobManager and of the TaskManager")
                            .allMatch(count -> count <= KEPT_BY_THE_JDK));
        }
    }

    private static void submitAndCancel(FlinkCluster cluster, Supplier<SmallPipeline> maker) {
        try (SmallPipeline pipeline = maker.get()) {
            String submitted = succeed(cluster, "run", "--detached", FlinkCluster.jar(), "run", pipeline.file());
            String job = submitted.replaceFirst("(?s).*JobID (\\w+).*", "$1");
            pipeline.awaitDelivery(cluster);
            pipeline.addRows();
            pipeline.awaitDelivery(cluster);
            assertThat(jobLoaders(cluster)).as("while a job runs").doesNotContain(0L);
            succeed(cluster, "cancel", job);
            Wait.until(
                    "the job is cancelled",
                    () -> cluster.get("/jobs/" + job).path("state").asText().equals("CANCELED"));
        }
    }

    private static String succeed(FlinkCluster cluster, Object... arguments) {
        Cli.Result result = cluster.flink(arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    private static List<Long> jobLoaders(FlinkCluster cluster) {
        return List.of(jobLoaders(cluster.jobManagerPid()), jobLoaders(cluster.taskManagerPid(0)));
    }

    /** The histogram begins with a full collection. */
    private static long jobLoaders(long pid) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        return Commands.run(List.of(jcmd, String.valueOf(pid), "GC.class_histogram"), Wait.LIMIT)
                .lines()
                .filter(line -> line.endsWith(" " + JOB_LOADER))
                .mapToLong(line -> Long.parseLong(line.strip().split(" +")[1]))
                .sum();
    }
}
