package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.time.Deadline;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The topics of one prefix. */
public record TopicSet(KafkaBroker broker, String prefix) implements Outlet {
    private static final AtomicInteger COUNT = new AtomicInteger();

    public TopicSet(KafkaBroker broker) {
        this(broker, "shop" + COUNT.incrementAndGet());
    }

    @Override
    public String url() {
        return "kafka://%s/%s".formatted(broker.address(), prefix);
    }

    /** It fails unless a tombstone follows each delete, and nothing else. */
    @Override
    public List<Event> events() {
        List<Event> events = new ArrayList<>();
        Set<String> deleted = new HashSet<>();
        for (ConsumerRecord<String, String> record : records(name -> name.startsWith(prefix + "."))) {
            String place = record.topic() + record.partition() + record.key();
            assertThat(deleted.remove(place))
                    .as("a delete came before %s", record)
                    .isEqualTo(record.value() == null);
            if (record.value() != null) {
                Event event = eventOf(record);
                events.add(event);
                if (event.op().equals("d")) {
                    deleted.add(place);
                }
            }
        }
        assertThat(deleted).as("deletes without a tombstone").isEmpty();
        return events;
    }

    public static Event eventOf(ConsumerRecord<String, String> record) {
        return new Event(Event.parse(record.key()), Event.parse(record.value()));
    }

    /** The committed records of those topics, by their timestamps, and within one by partition and offset. */
    public List<ConsumerRecord<String, String>> records(Predicate<String> topics) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        read(topics, records::add);
        records.sort(Comparator.comparing(ConsumerRecord::timestamp));
        return records;
    }

    public void read(Predicate<String> topics, Consumer<ConsumerRecord<String, String>> records) {
        try (KafkaConsumer<String, String> consumer = newConsumer("read_committed")) {
            consumer.assign(partitions(consumer, topics));
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            Deadline deadline = Deadline.after(Wait.LIMIT);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                assertThat(deadline.hasPassed())
                        .as("reading the topics takes too long")
                        .isFalse();
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(20))) {
                    if (record.offset() < ends.get(new TopicPartition(record.topic(), record.partition()))) {
                        records.accept(record);
                    }
                }
            }
        }
    }

    public static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, Predicate<String> topics) {
        return consumer.listTopics().values().stream()
                .flatMap(List::stream)
                .filter(partition -> topics.test(partition.topic()))
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
    }

    public KafkaConsumer<String, String> newConsumer(String isolation) {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers", broker.address(),
                        "isolation.level", isolation,
                        "auto.offset.reset", "earliest",
                        "allow.auto.create.topics", "false",
                        "fetch.max.wait.ms", "10",
                        "max.poll.records", "10000",
                        "enable.metrics.push", "false"),
                new StringDeserializer(),
                new StringDeserializer());
    }
}
