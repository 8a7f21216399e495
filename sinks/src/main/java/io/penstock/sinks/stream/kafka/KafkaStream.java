package io.penstock.sinks.stream.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.access.Endpoint;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.table.TableName;
import io.penstock.sinks.stream.event.Envelope;
import io.penstock.sinks.stream.event.JsonBytes;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamState;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The topics of one prefix. Each table has one, whose name ends in its schema and its own. */
public final class KafkaStream implements EventStream {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaStream.class);
    private static final Pattern ILLEGAL = Pattern.compile("[^A-Za-z0-9._-]");
    private static final int MAX_NAMED_TOPICS = 5;

    private final Endpoint endpoint;
    private final KafkaErrors errors;
    private final Topics topics;
    private final ProgressTopic progress;

    public KafkaStream(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.errors = new KafkaErrors(endpoint, new KafkaOptions(endpoint));
        this.topics = new Topics(errors);
        this.progress = new ProgressTopic(errors, topics);
    }

    /** A character that a topic's name cannot have becomes an underscore, as in Debezium. */
    @Override
    public String channelOf(TableName table) {
        return ILLEGAL.matcher(String.join(".", endpoint.database(), table.schema(), table.name()))
                .replaceAll("_");
    }

    @Override
    public boolean readsAllChannels() {
        return false;
    }

    @Override
    public Optional<StreamState> stored() {
        return progress.read();
    }

    @Override
    public Map<String, Channel> find(Set<String> channels) {
        return channelsOf(topics.describe(channels));
    }

    @Override
    public Map<String, Channel> ready(Set<String> channels) {
        return channelsOf(topics.ready(channels, Optional.empty()));
    }

    @Override
    public void check(Set<String> channels, Findings findings) {
        errors.call("write to", () -> {
            Map<String, Object> options = new HashMap<>(errors.options().ofProducer(ProgressTopic.nameOf(endpoint)));
            options.putAll(
                    Map.of("key.serializer", ByteArraySerializer.class, "value.serializer", ByteArraySerializer.class));
            return new ProducerConfig(options);
        });
        topics.requireTransactions();
        Map<String, Topics.Settings> found = topics.settings(channels);
        Set<String> missing = new TreeSet<>(channels);
        missing.removeAll(found.keySet());
        topics.requireCreatable(missing);
        if (!missing.isEmpty()) {
            findings.note("Target: create the compacted " + list(missing));
        }
        Set<String> expiring = expiring(found);
        if (!expiring.isEmpty()) {
            findings.note("Target: set cleanup.policy=compact on the " + list(expiring));
        }
    }

    @Override
    public void requireKept(Set<String> channels, Function<String, Optional<String>> tableOf) {
        Set<String> expiring = expiring(topics.settings(channels));
        if (!expiring.isEmpty()) {
            String tables = expiring.stream()
                    .flatMap(topic -> tableOf.apply(topic).stream())
                    .map(Shell::word)
                    .collect(joining(" --recopy "));
            String recopy = tables.isEmpty()
                    ? ""
                    : ", and copy each such table with `penstock run FILE --recopy %s`".formatted(tables);
            throw new PenstockException(
                    ErrorCode.TARGET_SHAPE,
                    "Cannot write to the target %s: the broker has been told to delete old records from the %s, so rows that never change would be lost. Set cleanup.policy=compact there again%s."
                            .formatted(endpoint, list(expiring), recopy));
        }
    }

    @Override
    public Optional<Reader> read(Set<String> channels, long after) {
        // Compaction drops a tombstone after a while, and half of that is left for the reading itself.
        if (after != START
                && !topics.settings(channels).values().stream()
                        .allMatch(topic -> topic.keepsOurTimes()
                                && System.currentTimeMillis() - after < topic.tombstoneMillis() / 2)) {
            return Optional.empty();
        }
        return Optional.of(new TopicsReader(
                topics.describe(channels).values().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                        .toList(),
                after));
    }

    @Override
    public Writer takeOver() {
        topics.ready(Set.of(ProgressTopic.nameOf(endpoint)), Optional.of(1));
        return new KafkaWriter(errors, topics, progress);
    }

    @Override
    public String remove() {
        takeOver().close();
        topics.delete(ProgressTopic.nameOf(endpoint));
        return "Deleted the progress topic %s. The tables' topics stay.".formatted(ProgressTopic.nameOf(endpoint));
    }

    @Override
    public void close() {
        progress.close();
        topics.close();
    }

    /** A cancelled job's thread is interrupted, and Kafka's clients would then not close at all. */
    static void closeQuietly(Runnable closing) {
        boolean interrupted = Thread.interrupted();
        try {
            closing.run();
        } catch (KafkaException e) {
            LOG.debug("Cannot close a Kafka client", e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static Set<String> expiring(Map<String, Topics.Settings> settings) {
        Set<String> names = new TreeSet<>(settings.keySet());
        names.removeIf(name -> requireNonNull(settings.get(name)).keepsRows());
        return names;
    }

    private static Map<String, Channel> channelsOf(Map<String, TopicDescription> found) {
        return found.values().stream()
                .collect(Collectors.toMap(
                        TopicDescription::name,
                        topic -> new Channel(
                                topic.topicId().toString(), topic.partitions().size())));
    }

    private static String list(Set<String> names) {
        return (names.size() == 1 ? "topic " : "topics ")
                + names.stream().limit(MAX_NAMED_TOPICS).collect(joining(", "))
                + (names.size() > MAX_NAMED_TOPICS ? " and %d more".formatted(names.size() - MAX_NAMED_TOPICS) : "");
    }

    private final class TopicsReader implements Reader {
        private final List<TopicPartition> partitions;
        private final long after;
        private @Nullable Records records;

        TopicsReader(List<TopicPartition> partitions, long after) {
            this.partitions = partitions;
            this.after = after;
        }

        @Override
        public void drain(Rows rows) {
            if (partitions.isEmpty()) {
                return;
            } else if (records == null) {
                records = new Records(errors, partitions);
                if (after != START) {
                    records.seekPast(after);
                }
            }
            records.readTo(records.ends(), record -> {
                // A record without a key is someone else's, and stands for no row.
                if (record.key() != null) {
                    rows.accept(
                            record.topic(),
                            record.key(),
                            record.value() == null ? null : Envelope.rowAfter(JsonBytes.fields(record.value())));
                }
            });
        }

        @Override
        public void close() {
            if (records != null) {
                records.close();
            }
        }
    }
}
