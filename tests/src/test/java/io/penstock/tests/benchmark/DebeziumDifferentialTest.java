package io.penstock.tests.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.events.Event;
import io.penstock.tests.events.OrdinaryTypes;
import io.penstock.tests.events.TopicSet;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.PostgresServer;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same rows and changes through Penstock and through Debezium, into one broker. docs/streams.md lists each difference that is allowed here. */
@Tag("long")
class DebeziumDifferentialTest {
    private final Path folder = Folders.createTemporary("penstock-differential-");

    @BeforeAll
    static void build() {
        new Debezium().build();
    }

    @AfterEach
    void delete() {
        Folders.delete(folder);
    }

    @Test
    void fromPostgres() throws Exception {
        try (PostgresServer server = Source.newPostgres()) {
            Database source = Database.createOn(server);
            source.execute(OrdinaryTypes.POSTGRES.create(), "ALTER TABLE things REPLICA IDENTITY FULL");
            compare(source, OrdinaryTypes.POSTGRES);
        }
    }

    @Test
    void fromMysql() throws Exception {
        try (MysqlServer server = Servers.newMysqlProper(Map.of("default_time_zone", "+00:00"))) {
            Database source = Database.plain(server.url(server.createDatabase("shop")));
            source.execute(OrdinaryTypes.MYSQL.create());
            compare(source, OrdinaryTypes.MYSQL);
        }
    }

    private void compare(Database source, OrdinaryTypes types) throws Exception {
        source.execute(types.insert(1));
        try (KafkaBroker broker = new KafkaBroker("", false).awaitReady()) {
            TopicSet ours = new TopicSet(broker, "ours");
            TopicSet theirs = new TopicSet(broker, "theirs");
            try (Running penstock = KafkaSpeed.startPenstock(source, "things", ours, folder);
                    Running debezium = Debezium.startIntoKafka(source, "things", theirs, folder)) {
                awaitRecords(1, List.of(ours, theirs), List.of(penstock, debezium));
                source.execute(
                        types.insert(2),
                        "INSERT INTO things (id) VALUES (3)",
                        "UPDATE things SET an_integer = 8 WHERE id = 1",
                        "UPDATE things SET id = 4 WHERE id = 2",
                        "DELETE FROM things WHERE id = 1");
                awaitRecords(9, List.of(ours, theirs), List.of(penstock, debezium));
            }
            assertThat(comparable(ours)).containsExactlyElementsOf(comparable(theirs));
        }
    }

    private static void awaitRecords(int count, List<TopicSet> all, List<Running> writers) {
        Wait.until("both have written", () -> {
            writers.forEach(Running::checkAlive);
            return all.stream().allMatch(topics -> records(topics).size() == count);
        });
    }

    /** A line for each field that both must have alike, in the order of partitions and offsets. */
    private static List<String> comparable(TopicSet topics) {
        List<String> lines = new ArrayList<>();
        for (ConsumerRecord<String, String> record : records(topics)) {
            String start = "%s %d %s "
                    .formatted(record.topic().substring(topics.prefix().length()), record.partition(), record.key());
            if (record.value() == null) {
                lines.add(start + "tombstone");
                continue;
            }
            JsonNode event = Event.parse(record.value());
            String op = start + event.get("op").asText();
            for (String side : List.of("before", "after")) {
                event.get(side)
                        .properties()
                        .forEach(cell -> lines.add("%s %s.%s=%s".formatted(op, side, cell.getKey(), spelled(cell))));
            }
            Stream.of("connector", "db", "schema", "table")
                    .forEach(name -> lines.add(
                            "%s %s=%s".formatted(op, name, event.get("source").get(name))));
            lines.add("%s snapshot=%s"
                    .formatted(
                            op, !event.get("source").get("snapshot").textValue().equals("false")));
            lines.add("%s times=%s"
                    .formatted(
                            op,
                            event.get("ts_ms").isLong()
                                    && event.get("source").get("ts_ms").isLong()));
        }
        return lines;
    }

    /** A float or an instant may be spelled with other zeros, and a document spaced otherwise. */
    private static Object spelled(Map.Entry<String, JsonNode> cell) {
        JsonNode value = cell.getValue();
        if (cell.getKey().endsWith("instant") && value.isTextual()) {
            return Instant.parse(value.asText());
        }
        return value.isNumber()
                ? value.decimalValue().stripTrailingZeros()
                : cell.getKey().equals("a_document") && value.isTextual() ? Event.parse(value.asText()) : value;
    }

    private static List<ConsumerRecord<String, String>> records(TopicSet topics) {
        return topics.records(name -> name.startsWith(topics.prefix() + ".")).stream()
                .sorted(Comparator.<ConsumerRecord<String, String>, Integer>comparing(ConsumerRecord::partition)
                        .thenComparing(ConsumerRecord::offset))
                .toList();
    }
}
