package io.penstock.tests.guides;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.events.Event;
import io.penstock.tests.events.Fold;
import io.penstock.tests.events.TopicSet;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FeedKafkaGuideTest extends GuideFixture {
    private static final String EU_ORDERS = "SELECT * FROM orders WHERE " + EU;

    FeedKafkaGuideTest() {
        super("feed-kafka.md");
    }

    @Test
    void theEventsAddUpToTheRegionsOrders() throws Exception {
        try (KafkaBroker broker = new KafkaBroker("", false)) {
            source.execute(SHOP);
            Path file = guide.replace("${SHOP_URL}", source.urlWithoutTls())
                    .replace("localhost:9092", broker.address())
                    .save("pipeline.yaml");
            String printed = guide.run("run pipeline.yaml --until-caught-up");
            Fold.of(printed.lines()
                            .filter(line -> line.startsWith("{"))
                            .map(Event::ofLine)
                            .toList())
                    .assertEquals("orders", source, EU_ORDERS);
            guide.runHere("remove");
            assertNoSlot();

            String first = Folders.read(file);
            Folders.write(file, first.substring(0, first.indexOf("target:")) + guide.take("yaml", "target:"));
            TopicSet topics = new TopicSet(broker.awaitReady(), "shop");
            guide.runHere("check");
            Cli job = guide.start("run");
            job.awaitWhileRunning("the rows are copied", () -> topics.events().size() == 3);
            source.execute("UPDATE orders SET region = 'US' WHERE id = 7; UPDATE orders SET total = 4 WHERE id = 8");
            job.awaitWhileRunning("the changes arrive", () -> topics.events().size() == 5);
            assertThat(topics.events()).extracting(Event::summary).contains("d orders 7");
            Fold.of(topics.events()).assertEquals("orders", source, EU_ORDERS);

            assertThat(readInFlink(guide.take("sql", "CREATE TABLE eu_orders")))
                    .containsExactlyInAnyOrderElementsOf(source.rows("orders", "*", EU));

            guide.runHere("status");
            guide.runHere("verify");
            Guide.succeeded(job.terminate());
            guide.assertFollowedToTheEnd();
        }
    }

    /** The rows that the table comes to at the topic's present end, as Postgres would print them. */
    private static List<String> readInFlink(String createTable) throws Exception {
        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(Map.of("parallelism.default", "1")));
        flink.executeSql(createTable);
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<Row> changes = flink.executeSql(
                        "SELECT * FROM eu_orders /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */")
                .collect()) {
            changes.forEachRemaining(change -> {
                String row = "(%s,%s,%s)".formatted(change.getField(0), change.getField(1), change.getField(2));
                if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
                    rows.add(row);
                } else {
                    rows.remove(row);
                }
            });
        }
        return rows;
    }
}
