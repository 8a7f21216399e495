package io.penstock.sinks.stream.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Json;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.stream.transport.StreamProgress;
import io.penstock.sinks.stream.transport.StreamState;
import io.penstock.sinks.stream.transport.StreamTables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A topic of one partition, in which each commit stores the stream's progress. It is read from its end, so it need not have been compacted. The tables are
 * stored only when they change, in parts, and a header of the progress says where.
 */
final class ProgressTopic implements AutoCloseable {
    private static final String PROGRESS = "progress";
    private static final String TABLES = "tables";
    private static final int MAX_PART_BYTES = 256 << 10;
    private static final int FIRST_WINDOW = 8;
    private static final int READS = 3;

    /** The offsets of the tables' first and last part. */
    private record Span(long first, long last) {}

    private final KafkaErrors errors;
    private final Topics topics;
    private final TopicPartition partition;
    private @Nullable Records records;
    private @Nullable Uuid topicId;
    // These are as last read or written.
    private @Nullable Span span;
    private @Nullable StreamTables tables;

    ProgressTopic(KafkaErrors errors, Topics topics) {
        this.errors = errors;
        this.topics = topics;
        this.partition = new TopicPartition(nameOf(errors.endpoint()), 0);
    }

    /** The name does not begin with the prefix, so that a consumer of all the tables' topics does not get this one. */
    static String nameOf(Endpoint endpoint) {
        return "__penstock." + endpoint.database();
    }

    Optional<StreamState> read() {
        TopicDescription topic = topics.describe(Set.of(partition.topic())).get(partition.topic());
        if (topic == null || !topic.topicId().equals(topicId)) {
            close();
            span = null;
            tables = null;
        }
        if (topic == null) {
            return Optional.empty();
        }
        topicId = topic.topicId();
        records = records == null ? new Records(errors, List.of(partition)) : records;
        try {
            // Newer tables can take the place of those that a progress names, between the two reads.
            for (int attempt = 1; ; attempt++) {
                ConsumerRecord<byte[], byte[]> last = lastProgress(records);
                if (last == null) {
                    return Optional.empty();
                }
                StreamProgress progress = Json.read(
                        last.value(), StreamProgress.class, StreamProgress.FORMAT, "the topic " + partition.topic());
                Header header = last.headers().lastHeader(TABLES);
                StreamTables found = header == null ? null : tablesAt(records, Json.read(header.value(), Span.class));
                if (found != null) {
                    return Optional.of(new StreamState(progress, found));
                } else if (attempt == READS) {
                    throw new IOException("its list of tables is missing");
                }
            }
        } catch (IOException e) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the progress in the topic %s: it is damaged. Delete that topic, and copy every table again with `penstock run FILE --recopy --replace`."
                            .formatted(partition.topic()),
                    e);
        }
    }

    /** Adds the progress to the producer's open transaction. After a failure, the topic must be read before it is written again. */
    @SuppressWarnings(
            "ReferenceEquality") // A writer passes the same tables for as long as they hold, and they are large.
    void write(
            StreamState next, Function<ProducerRecord<byte[], byte[]>, Future<RecordMetadata>> producer, Runnable flush)
            throws ExecutionException, InterruptedException {
        if (next.tables() != tables) {
            byte[] bytes = Json.write(next.tables());
            List<Future<RecordMetadata>> parts = new ArrayList<>();
            for (int from = 0; from < bytes.length; from += MAX_PART_BYTES) {
                parts.add(producer.apply(record(
                        TABLES + "-" + parts.size(),
                        Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + MAX_PART_BYTES)))));
            }
            flush.run();
            span = new Span(
                    parts.get(0).get().offset(),
                    parts.get(parts.size() - 1).get().offset());
            tables = next.tables();
        }
        ProducerRecord<byte[], byte[]> progress = record(PROGRESS, Json.write(next.progress()));
        progress.headers().add(TABLES, Json.write(requireNonNull(span)));
        Future<RecordMetadata> unused = producer.apply(progress);
    }

    @Override
    public void close() {
        if (records != null) {
            records.close();
            records = null;
        }
    }

    private ProducerRecord<byte[], byte[]> record(String key, byte[] value) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), key.getBytes(UTF_8), value);
    }

    private @Nullable ConsumerRecord<byte[], byte[]> lastProgress(Records from) {
        Map<TopicPartition, Long> ends = from.ends();
        AtomicReference<@Nullable ConsumerRecord<byte[], byte[]>> last = new AtomicReference<>();
        long start = requireNonNull(ends.get(partition));
        for (long window = FIRST_WINDOW; start > 0 && last.get() == null; window *= FIRST_WINDOW) {
            start = Math.max(0, start - window);
            from.seek(start);
            from.readTo(ends, record -> {
                if (record.value() != null && Arrays.equals(record.key(), PROGRESS.getBytes(UTF_8))) {
                    last.set(record);
                }
            });
        }
        return last.get();
    }

    private @Nullable StreamTables tablesAt(Records from, Span wanted) throws IOException {
        if (!wanted.equals(span)) {
            List<byte[]> parts = new ArrayList<>();
            from.seek(wanted.first());
            from.readTo(Map.of(partition, wanted.last() + 1), record -> {
                if (record.offset() <= wanted.last()) {
                    parts.add(record.value());
                }
            });
            if (parts.size() != wanted.last() - wanted.first() + 1) {
                return null;
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            parts.forEach(bytes::writeBytes);
            tables = Json.read(
                    bytes.toByteArray(), StreamTables.class, StreamTables.FORMAT, "the topic " + partition.topic());
            span = wanted;
        }
        return tables;
    }
}
