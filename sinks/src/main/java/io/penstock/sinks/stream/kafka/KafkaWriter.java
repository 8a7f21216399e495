package io.penstock.sinks.stream.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.sinks.stream.event.Envelope;
import io.penstock.sinks.stream.event.JsonBytes;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamState;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;

/** A transactional producer. Each commit's records have one timestamp, higher than any before, which is its place. */
@SuppressWarnings("FutureReturnValueIgnored") // A record that fails has the transaction's next call fail.
final class KafkaWriter implements EventStream.Writer {
    private static final String ACTION = "write to";
    /** This is more than a batch and its one record add to a key and a value. */
    private static final int OVERHEAD_BYTES = 128;

    private static final Duration ABORT_PATIENCE = Duration.ofSeconds(3);

    private final KafkaErrors errors;
    private final Topics topics;
    private final ProgressTopic progress;
    private final KafkaProducer<byte[], byte[]> producer;
    private final long maxRequestBytes;
    private final Map<String, Integer> maxBytes = new HashMap<>();
    private long place;
    private boolean inTransaction;

    KafkaWriter(KafkaErrors errors, Topics topics, ProgressTopic progress) {
        this.errors = errors;
        this.topics = topics;
        this.progress = progress;
        Map<String, Object> options = errors.options().ofProducer(ProgressTopic.nameOf(errors.endpoint()));
        this.producer = errors.call(
                ACTION, () -> new KafkaProducer<>(options, new ByteArraySerializer(), new ByteArraySerializer()));
        this.maxRequestBytes = Stream.of("max.request.size", "buffer.memory")
                .mapToLong(
                        name -> Long.parseLong(String.valueOf(options.get(name)).strip()))
                .min()
                .orElseThrow();
        try {
            run(producer::initTransactions);
            this.place = progress.read()
                    .map(stored -> stored.progress().commit().place())
                    .orElse(EventStream.START);
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
    }

    @Override
    public EventStream.Sender to(String topic, int partitions) {
        long limit = Math.min(
                maxRequestBytes,
                maxBytes.computeIfAbsent(
                        topic,
                        name -> Optional.ofNullable(
                                        topics.settings(Set.of(name)).get(name))
                                .map(Topics.Settings::maxBytes)
                                .orElse(Integer.MAX_VALUE)));
        return (key, event, isDelete) -> {
            if ((long) key.length + event.length + OVERHEAD_BYTES > limit) {
                throw tooLarge(topic, key, event, limit);
            }
            Long millis = place();
            // This is Kafka's own choice for a key, so that the topics can be joined with others.
            int partition = partitions == 1 ? 0 : Utils.toPositive(Utils.murmur2(key)) % partitions;
            send(new ProducerRecord<>(topic, partition, millis, key, event));
            if (isDelete) {
                send(new ProducerRecord<>(topic, partition, millis, key, (byte[]) null));
            }
        };
    }

    @Override
    public long place() {
        if (!inTransaction) {
            run(producer::beginTransaction);
            inTransaction = true;
            place = Math.max(place + 1, System.currentTimeMillis());
        }
        return place;
    }

    @Override
    public void commit(StreamState next) {
        place();
        errors.call(ACTION, () -> {
            progress.write(next, this::send, producer::flush);
            producer.commitTransaction();
            return true;
        });
        inTransaction = false;
    }

    /** A transaction that is left open would hold up every consumer until its time is up, or the next job starts. */
    @Override
    public void close() {
        KafkaStream.closeQuietly(() -> producer.close(inTransaction ? ABORT_PATIENCE : Duration.ZERO));
    }

    private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        try {
            return producer.send(record);
        } catch (KafkaException | IllegalStateException e) {
            throw errors.explain(ACTION, e);
        }
    }

    private void run(Runnable call) {
        try {
            call.run();
        } catch (KafkaException | IllegalStateException e) {
            throw errors.explain(ACTION, e);
        }
    }

    private PenstockException tooLarge(String topic, byte[] key, byte[] event, long limit) {
        long bytes = (long) key.length + event.length + OVERHEAD_BYTES;
        return new PenstockException(
                ErrorCode.ROW_TOO_LARGE,
                String.format(
                        Locale.ROOT,
                        "Cannot write the row %s of %s: its event takes %,d bytes, and %s %,d. %s, or exclude the large column. An update's event has the row twice.",
                        new String(key, UTF_8),
                        Envelope.tableOf(JsonBytes.fields(event)).orElseThrow(),
                        bytes,
                        limit == maxRequestBytes ? "the producer takes" : "the topic " + topic + " takes",
                        limit,
                        limit == maxRequestBytes
                                ? "Raise max.request.size and buffer.memory under `kafka`"
                                : "Raise that topic's max.message.bytes"));
    }
}
