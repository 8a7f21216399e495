package io.penstock.sinks.stream.kafka;

import io.penstock.dialects.tls.Tls;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Looks at a cluster's topics, and makes them. */
final class Topics implements AutoCloseable {
    private static final Duration CREATION_WAIT = Duration.ofSeconds(60);
    private static final int FIRST_LOOK_SECONDS = 2;
    private static final int BATCH = 200;
    private static final String POLICY = TopicConfig.CLEANUP_POLICY_CONFIG;
    private static final String COMPACT = TopicConfig.CLEANUP_POLICY_COMPACT;

    /** What matters of a topic's settings. */
    record Settings(boolean keepsRows, int maxBytes, long tombstoneMillis, boolean keepsOurTimes) {}

    private final KafkaErrors errors;
    private final Admin admin;
    private final Collection<Node> brokers;

    Topics(KafkaErrors errors) {
        this.errors = errors;
        errors.requireListening();
        this.admin =
                errors.call("connect to", () -> Admin.create(errors.options().ofAdmin()));
        try {
            this.brokers = errors.call("connect to", () -> {
                KafkaFuture<Collection<Node>> nodes = admin.describeCluster().nodes();
                try {
                    return nodes.get(FIRST_LOOK_SECONDS, TimeUnit.SECONDS);
                } catch (TimeoutException slow) {
                    errors.requireSameProtocol(slow);
                    return nodes.get();
                }
            });
            requireProtected();
        } catch (PenstockException e) {
            admin.close(Duration.ZERO);
            throw KafkaErrors.has(e, org.apache.kafka.common.errors.TimeoutException.class) ? errors.silence(e) : e;
        }
    }

    /** Describes those of the topics that exist. */
    Map<String, TopicDescription> describe(Set<String> names) {
        return names.isEmpty() ? Map.of() : present(admin.describeTopics(names).topicNameValues());
    }

    /** Returns the settings of those of the topics that exist. */
    Map<String, Settings> settings(Set<String> names) {
        Map<String, Settings> found = new HashMap<>();
        if (!names.isEmpty()) {
            present(admin.describeConfigs(names.stream().map(Topics::resource).toList())
                            .values())
                    .forEach((topic, config) -> {
                        UnaryOperator<String> value = name -> config.get(name).value();
                        String policy = value.apply(POLICY);
                        boolean isEndless =
                                value.apply(TopicConfig.RETENTION_MS_CONFIG).equals("-1")
                                        && value.apply(TopicConfig.RETENTION_BYTES_CONFIG)
                                                .equals("-1");
                        found.put(
                                topic.name(),
                                new Settings(
                                        isEndless || !policy.contains(TopicConfig.CLEANUP_POLICY_DELETE),
                                        Integer.parseInt(value.apply(TopicConfig.MAX_MESSAGE_BYTES_CONFIG)),
                                        Long.parseLong(value.apply(TopicConfig.DELETE_RETENTION_MS_CONFIG)),
                                        value.apply(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG)
                                                .equals("CreateTime")));
                    });
        }
        return found;
    }

    /**
     * Makes the missing ones, and has the others compacted unless they keep everything. A consumer that starts first can have had one made with the
     * broker's defaults.
     *
     * @param partitions empty for the broker's default
     */
    Map<String, TopicDescription> ready(Set<String> names, Optional<Integer> partitions) {
        Set<String> existing = describe(names).keySet();
        List<NewTopic> missing = names.stream()
                .filter(name -> !existing.contains(name))
                .map(name -> new NewTopic(name, partitions, Optional.empty()).configs(Map.of(POLICY, COMPACT)))
                .toList();
        for (int from = 0; from < missing.size(); from += BATCH) {
            admin.createTopics(missing.subList(from, Math.min(missing.size(), from + BATCH)))
                    .values()
                    .forEach((name, created) ->
                            unless(TopicExistsException.class, "create the topic " + name + " on", created));
        }
        Map<String, TopicDescription> found = awaitAll(names);
        settings(names).forEach((name, settings) -> {
            if (!settings.keepsRows()) {
                AlterConfigOp compact = new AlterConfigOp(new ConfigEntry(POLICY, COMPACT), AlterConfigOp.OpType.SET);
                errors.call(
                        "have the topic %s compacted on".formatted(name),
                        () -> admin.incrementalAlterConfigs(Map.of(resource(name), List.of(compact)))
                                .all()
                                .get());
            }
        });
        return found;
    }

    void delete(String name) {
        unless(
                UnknownTopicOrPartitionException.class,
                "delete the topic " + name + " on",
                admin.deleteTopics(Set.of(name)).all());
    }

    /** Asks the brokers whether they would make these. */
    void requireCreatable(Set<String> names) {
        admin.createTopics(
                        names.stream()
                                .limit(BATCH)
                                .map(name -> new NewTopic(name, Optional.empty(), Optional.empty())
                                        .configs(Map.of(POLICY, COMPACT)))
                                .toList(),
                        new CreateTopicsOptions().validateOnly(true))
                .values()
                .forEach((name, created) ->
                        unless(TopicExistsException.class, "create the topic " + name + " on", created));
    }

    /** With its default settings, a single broker never answers a producer that asks for a transaction. */
    void requireTransactions() {
        String setting = "transaction.state.log.replication.factor";
        ConfigResource broker = new ConfigResource(
                ConfigResource.Type.BROKER, brokers.iterator().next().idString());
        int copies = unless(
                        AuthorizationException.class,
                        "read the settings of",
                        admin.describeConfigs(Set.of(broker)).all())
                .map(configs -> configs.get(broker))
                .map(config -> config.get(setting))
                .map(entry -> Integer.parseInt(entry.value()))
                .orElse(0);
        if (copies > brokers.size()
                && new Findings()
                        .find(() -> describe(Set.of("__transaction_state")).isEmpty())
                        .orElse(false)) {
            throw new PenstockException(
                    ErrorCode.SERVER_SETTING,
                    "Cannot write to the target %s: it has too few brokers for transactions. Set %s=%d and transaction.state.log.min.isr=1 on the brokers, and restart them."
                            .formatted(errors.endpoint(), setting, brokers.size()));
        }
    }

    @Override
    public void close() {
        KafkaStream.closeQuietly(() -> admin.close(Duration.ZERO));
    }

    /** The URL's brokers only say where the others are. */
    private void requireProtected() {
        for (Node broker : brokers) {
            if (errors.options().trustsLoopback() && !Tls.isLoopback(broker.host())) {
                throw new PenstockException(
                        ErrorCode.LOGIN_FAILED,
                        "Cannot connect to the target %s: it has the broker %s, which is not on loopback. Put sslmode=verify-full in the URL; or, to send the rows unencrypted, sslmode=disable."
                                .formatted(errors.endpoint(), broker.host()));
            }
        }
    }

    /** A broker hears of a new topic a moment after it is made. */
    private Map<String, TopicDescription> awaitAll(Set<String> names) {
        Deadline deadline = Deadline.after(CREATION_WAIT);
        Map<String, TopicDescription> found = describe(names);
        for (; found.size() < names.size(); found = describe(names)) {
            if (!deadline.pause()) {
                throw new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot write to the target %s: its new topics have not appeared. Check the brokers."
                                .formatted(errors.endpoint()));
            }
        }
        return found;
    }

    private <K, V> Map<K, V> present(Map<K, KafkaFuture<V>> answers) {
        Map<K, V> found = new HashMap<>();
        answers.forEach((name, answer) -> unless(UnknownTopicOrPartitionException.class, "read the topics of", answer)
                .ifPresent(value -> found.put(name, value)));
        return found;
    }

    private <T> Optional<T> unless(Class<?> harmless, String action, KafkaFuture<T> answer) {
        return errors.call(action, () -> {
            try {
                return Optional.ofNullable(answer.get());
            } catch (ExecutionException e) {
                if (harmless.isInstance(e.getCause())) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }
}
