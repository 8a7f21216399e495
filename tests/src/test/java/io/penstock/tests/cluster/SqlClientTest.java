package io.penstock.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.FlinkCluster;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.stream.Manual;
import io.penstock.tests.stream.UserJob;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The SQL page's script through Flink's own client and a standalone cluster, with the released jar, while rows move. */
@Tag("long")
class SqlClientTest {
    private static final Pattern PRINTED = Pattern.compile("(?m)^([+-][IUD])\\[(\\w+), (\\S+), (\\S+)]$");

    private final PostgresDatabase source = PostgresDatabase.source(Servers.sharedPostgres());
    private final Random random = new Random(8);

    @TempDir
    Path folder;

    @AfterEach
    void release() {
        source.release();
    }

    @Test
    void aFilteredJoinAndAggregateEndsEqualToTheSources() throws Exception {
        source.execute(Manual.SHOP + """
                ; INSERT INTO customers SELECT n, 'c' || n % 7, n % 3 > 0 FROM generate_series(4, 200) AS n;
                INSERT INTO orders SELECT n, 1 + n % 200, CASE n % 2 WHEN 0 THEN 'EU' ELSE 'US' END, n / 100.0 FROM generate_series(5, 5000) AS n""");
        List<String> blocks = Manual.blocks("docs/sql.md", "sql", source);
        Path script = Folders.write(
                folder.resolve("revenue.sql"),
                (blocks.get(0) + blocks.get(1)).replace("'5s'", "'500ms'").replace("eu-orders", "eu-client"));
        AtomicBoolean enough = new AtomicBoolean();
        AtomicInteger moves = new AtomicInteger();
        try (FlinkCluster cluster = FlinkCluster.session(Map.of(), Map.of(), 1)) {
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
                while (!enough.get()) {
                    move();
                    moves.incrementAndGet();
                }
            });
            try {
                Cli.Result client = cluster.sqlClient("-j", FlinkCluster.sqlJar(), "-f", script);
                assertThat(client.output()).contains("Job ID").doesNotContain("ERROR");
                Wait.until(
                        "the first totals are printed", () -> !printed(cluster).isEmpty());
                int goal = moves.get() + 500;
                Wait.until("more rows have moved", () -> load.isDone() || moves.get() > goal);
            } finally {
                enough.set(true);
                load.join();
            }
            source.execute(
                    "INSERT INTO customers VALUES (999, 'last', true); INSERT INTO orders VALUES (99999, 999, 'EU', 1)");
            List<String> expected = UserJob.ask(source, Manual.REVENUE);
            Wait.patiently("the totals are the source's")
                    .pollInterval(Duration.ofMillis(250))
                    .untilAsserted(() -> assertThat(printed(cluster)).isEqualTo(expected));
        }
    }

    /** The source's own pause keeps the load from taking the cluster's cores. */
    private void move() {
        source.execute(
                """
                UPDATE orders SET region = CASE region WHEN 'EU' THEN 'US' ELSE 'EU' END, amount = amount + 1 WHERE id = %d;
                UPDATE orders SET customer_id = %d WHERE id = %d; UPDATE customers SET active = NOT active WHERE id = %d; SELECT pg_sleep(0.005)""".formatted(random.nextInt(5000), random.nextInt(200), random.nextInt(5000), random.nextInt(2000)));
    }

    /** The print sink's changelog, folded. */
    private static List<String> printed(FlinkCluster cluster) {
        Map<String, String> totals = new TreeMap<>();
        PRINTED.matcher(cluster.logs())
                .results()
                .forEach(line -> totals.compute(
                        line.group(2),
                        (country, earlier) -> line.group(1).startsWith("-")
                                ? null
                                : country + "|" + line.group(3) + "|" + line.group(4)));
        return List.copyOf(totals.values());
    }
}
