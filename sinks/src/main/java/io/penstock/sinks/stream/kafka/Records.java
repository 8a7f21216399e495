package io.penstock.sinks.stream.kafka;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads committed records, without a consumer group. */
final class Records implements AutoCloseable {
    private static final String ACTION = "read from";
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final KafkaErrors errors;
    private final List<TopicPartition> partitions;
    private final KafkaConsumer<byte[], byte[]> consumer;

    /** The reader starts at the partitions' beginnings. */
    Records(KafkaErrors errors, List<TopicPartition> partitions) {
        this.errors = errors;
        this.partitions = partitions;
        this.consumer = errors.call(
                ACTION,
                () -> new KafkaConsumer<>(
                        errors.options().ofConsumer(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        consumer.assign(partitions);
    }

    /** Returns where the committed records of each partition end. */
    Map<TopicPartition, Long> ends() {
        return errors.call(ACTION, () -> consumer.endOffsets(partitions));
    }

    void seek(long offset) {
        partitions.forEach(partition -> consumer.seek(partition, offset));
    }

    /** Goes to the first record that has a later timestamp. */
    void seekPast(long millis) {
        Map<TopicPartition, Long> ends = ends();
        errors.call(
                        ACTION,
                        () -> consumer.offsetsForTimes(partitions.stream()
                                .collect(Collectors.toMap(partition -> partition, any -> millis + 1))))
                .forEach((partition, found) ->
                        consumer.seek(partition, found == null ? requireNonNull(ends.get(partition)) : found.offset()));
    }

    /** Reads at least as far as those offsets. */
    void readTo(Map<TopicPartition, Long> ends, Consumer<ConsumerRecord<byte[], byte[]>> records) {
        Map<TopicPartition, Long> left = new HashMap<>(ends);
        Deadline deadline = Deadline.after(PATIENCE);
        while (true) {
            errors.call(
                    ACTION, () -> left.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue()));
            if (left.isEmpty()) {
                return;
            } else if (deadline.hasPassed()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read from the target %s: %s has given nothing for %d seconds. Check its broker."
                                .formatted(
                                        errors.endpoint(),
                                        left.keySet().iterator().next().topic(),
                                        PATIENCE.toSeconds()));
            }
            ConsumerRecords<byte[], byte[]> next = errors.call(ACTION, () -> consumer.poll(POLL));
            next.forEach(records);
            deadline = next.nextOffsets().isEmpty() ? deadline : Deadline.after(PATIENCE);
        }
    }

    @Override
    public void close() {
        KafkaStream.closeQuietly(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    }
}
