package io.penstock.tests.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.FlinkLibraries;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.NamedRows;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The example's jar as its README runs it: by Flink's client, on a standalone cluster that has penstock-sql.jar in its lib. */
@Tag("long")
class KafkaExampleTest {
    private static final Path JAR = Cli.HOME.resolve("examples/kafka/target/scope-to-kafka.jar");
    private static final String FILTER = "lower(region) = 'eu'";
    private static final Map<String, String> OPTIONS = Map.of(
            "parallelism.default", "2",
            "execution.checkpointing.interval", "500ms",
            "restart-strategy.type", "fixed-delay",
            "restart-strategy.fixed-delay.attempts", "20");

    private final Path lib = Folders.createTemporary("penstock-lib-");
    private KafkaBroker broker;
    private PostgresDatabase source;
    private FlinkCluster cluster;
    private TopicReader orders;
    private TopicReader lines;
    private String jobId;

    @BeforeEach
    void submit() throws IOException {
        broker = new KafkaBroker("log.cleanup.policy=compact", false);
        source = PostgresDatabase.source(Servers.sharedPostgres());
        source.execute("""
                CREATE TABLE orders (id int PRIMARY KEY, region text, amount numeric(8, 2), note text);
                CREATE TABLE "Lines" (id int, line text, PRIMARY KEY (id, line));
                INSERT INTO orders SELECT n, (ARRAY['EU', 'us'])[n % 2 + 1], n / 3.0, CASE WHEN n = 99 THEN 'secret' END FROM generate_series(1, 100) n;
                INSERT INTO "Lines" VALUES (1, 'a'), (1, 'é"'), (2, 'a')
                """);
        URI url = URI.create(source.url());
        Map<String, String> environment = new HashMap<>(FlinkLibraries.linkInto(lib));
        environment.put("SOURCE_PASSWORD", url.getUserInfo().split(":", 2)[1]);
        cluster = FlinkCluster.session(OPTIONS, environment, 1);
        broker.awaitReady();

        Cli.Result submitted = cluster.flink(
                "run",
                "-d",
                JAR,
                source.name(),
                source.url().replaceFirst(":[^:@]*@", "@"),
                broker.address(),
                "orders WHERE " + FILTER,
                "\"Lines\"");
        assertThat(submitted.exitCode()).as(submitted.output()).isZero();
        jobId = cluster.get("/jobs").findValuesAsText("id").get(0);
        orders = new TopicReader(broker, source.name() + ".public.orders");
        lines = new TopicReader(broker, source.name() + ".public.Lines");
        awaitTopicsEqualToSource();
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable part : Arrays.asList(orders, lines, cluster, broker)) {
            if (part != null) {
                part.close();
            }
        }
        Folders.delete(lib);
        Wait.until(
                "the slot is free",
                () -> source.number(
                                "SELECT count(*) FROM pg_replication_slots WHERE active AND database = current_database()")
                        == 0);
        source.release();
    }

    @Test
    void theTopicsHoldTheMatchingRowsAndATombstoneForEachThatLeaves() {
        source.execute("""
                UPDATE orders SET region = 'us', note = 'secret' WHERE id = 2;
                UPDATE orders SET region = 'Eu' WHERE id = 3;
                UPDATE orders SET amount = NULL WHERE id IN (4, 5);
                UPDATE orders SET id = 106 WHERE id = 6;
                DELETE FROM orders WHERE id IN (7, 8);
                TRUNCATE "Lines";
                INSERT INTO "Lines" VALUES (3, 'b')
                """);
        awaitTopicsEqualToSource();

        assertThat(orders.records().stream()
                        .filter(record -> record.value() == null)
                        .map(ConsumerRecord::key))
                .containsExactlyInAnyOrder("{\"id\":\"2\"}", "{\"id\":\"6\"}", "{\"id\":\"8\"}");
        assertThat(orders.records())
                .noneMatch(record -> String.valueOf(record.value()).contains("secret"));
    }

    @Test
    void theyStillDoAfterATaskManagerIsKilledAmongMoves() {
        Random random = new Random(1);
        for (int move = 0; move < 3000; move++) {
            source.execute("UPDATE orders SET region = '%s', amount = %d WHERE id = %d"
                    .formatted(random.nextBoolean() ? "eU" : "us", move, random.nextInt(98)));
            if (move == 1500) {
                awaitTopicsEqualToSource();
            } else if (move == 2000) {
                cluster.killTaskManager(cluster.busyTaskManager(jobId));
            }
        }
        cluster.startTaskManager();
        awaitTopicsEqualToSource();
    }

    private void awaitTopicsEqualToSource() {
        List<Map<String, String>> expectedOrders = NamedRows.of(source, "SELECT * FROM orders WHERE " + FILTER);
        List<Map<String, String>> expectedLines = NamedRows.of(source, "SELECT * FROM \"Lines\"");
        try {
            Wait.patiently("the topics equal the source").untilAsserted(() -> {
                assertThat(orders.rows()).containsExactlyInAnyOrderElementsOf(expectedOrders);
                assertThat(lines.rows()).containsExactlyInAnyOrderElementsOf(expectedLines);
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(cluster.logs(), e);
        }
    }
}
