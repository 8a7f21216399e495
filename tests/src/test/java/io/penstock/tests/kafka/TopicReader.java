package io.penstock.tests.kafka;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.tests.servers.KafkaBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Follows a topic from its start, and keeps what compaction would: each partition's last record of a key. */
final class TopicReader implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final KafkaConsumer<String, String> consumer;
    private final String topic;
    private final Map<List<Object>, Map<String, String>> compacted = new HashMap<>();
    private final List<ConsumerRecord<String, String>> records = new ArrayList<>();

    TopicReader(KafkaBroker broker, String topic) {
        this.topic = topic;
        this.consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.address(),
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        "false",
                        "enable.metrics.push",
                        "false"),
                new StringDeserializer(),
                new StringDeserializer());
    }

    Collection<Map<String, String>> rows() throws IOException {
        if (consumer.assignment().isEmpty()) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList());
            return List.of();
        }
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
            records.add(record);
            List<Object> place = List.of(record.partition(), record.key());
            if (record.value() == null) {
                compacted.remove(place);
            } else {
                compacted.put(place, JSON.readValue(record.value(), new TypeReference<>() {}));
            }
        }
        return compacted.values();
    }

    /** All that {@link #rows} has read. */
    List<ConsumerRecord<String, String>> records() {
        return records;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
