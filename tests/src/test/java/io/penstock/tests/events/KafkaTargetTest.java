package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.sinks.engine.Replacement;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.KafkaBroker;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One broker serves them all. */
class KafkaTargetTest extends EventSuite {
    private static KafkaBroker broker;
    private TopicSet topics;
    private String orders;

    @BeforeAll
    static void startBroker() {
        broker = new KafkaBroker("", false).awaitReady();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @Override
    protected Outlet newOutlet() {
        topics = new TopicSet(broker);
        orders = topics.prefix() + ".public.orders";
        return topics;
    }

    @Test
    void topicsAreCompactedAndKeepTheirKeysAndALostOneIsWrittenAgain() {
        source.execute("CREATE TABLE \"Other lines\" (id int PRIMARY KEY)");
        source.execute("INSERT INTO orders (id, region) SELECT n, 'EU' FROM generate_series(10, 30) n");
        // As a consumer that starts first has it made.
        broker.admin(admin ->
                admin.createTopics(List.of(new NewTopic(orders, 2, (short) 1))).all());
        sync.wholeTable("\"Other lines\"");
        assertThat(command("check").output()).contains("set cleanup.policy=compact on the topic " + orders);

        sync.start();
        news();
        assertThat(Stream.of(orders, topics.prefix() + ".public.Other_lines").map(this::policyOf))
                .containsOnly("compact");

        broker.admin(admin -> admin.createPartitions(Map.of(orders, NewPartitions.increaseTo(5)))
                .all());
        sync.stop().startRecopying("orders");
        source.execute("UPDATE orders SET amount = 1");
        news();
        assertThat(topics.records(orders::equals))
                .extracting(ConsumerRecord::partition)
                .containsOnly(0, 1);

        broker.admin(admin -> admin.deleteTopics(List.of(orders)).all());
        sync.await("the job notices", () -> !sync.retries().isEmpty());
        sync.await("the rows are back", () -> outlet.events().size() == 23);
        assertOrdersAreRight();

        sync.stop();
        set("cleanup.policy", "delete");
        assertThat(command("check").output()).contains("TARGET_SHAPE", orders, "cleanup.policy=compact");
    }

    @Test
    void aRowThatIsTooLargeStopsTheJobWithNothingOfItsTransaction() {
        sync.start();
        news();

        source.execute(
                "UPDATE orders SET amount = 0 WHERE id = 1; UPDATE orders SET note = repeat('x', 2000000) WHERE id = 2");
        sync.assertRefuses(ErrorCode.ROW_TOO_LARGE, "{\"id\":2}", "public.orders", "max.message.bytes");
        assertThat(outlet.events()).hasSize(2);

        set("max.message.bytes", "5000000");
        sync.start();
        assertThat(newSummaries()).containsExactlyInAnyOrder("u orders 1", "u orders 2");
        assertThat(topics.records(orders::equals).stream()
                        .skip(2)
                        .map(ConsumerRecord::timestamp)
                        .distinct())
                .hasSize(1);
    }

    @Test
    void aNewerWriterShutsTheJobOutAndAnotherPipelineIsRefused() {
        sync.start();
        news();
        try (Sync other = new Sync(source, source)
                .urls(source.urlWithoutTls(), outlet.url())
                .wholeTable("orders")) {
            assertThat(Cli.runHere("check", other.file(), "--replace").output()).contains("NAME_IN_USE", sync.name());
        }

        sync.pipeline()
                .scopes()
                .get(0)
                .target(Replacement.NONE)
                .orElseThrow()
                .progress(new Scope(sync.name(), List.of()), Blueprint.KEYS_ONLY)
                .fence(sync.progress().lineage());
        source.execute("UPDATE orders SET amount = 0");

        sync.assertRefuses(ErrorCode.FENCED);
        assertThat(outlet.events()).hasSize(2);
    }

    @Test
    void verifyFindsWhatSomeoneElseHasWrittenAndACopyMendsIt() {
        sync.start();
        news();
        try (KafkaProducer<String, String> stranger = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address(), "enable.metrics.push", false),
                new StringSerializer(),
                new StringSerializer())) {
            stranger.send(new ProducerRecord<>(orders, "{\"id\":1}", null));
            stranger.send(new ProducerRecord<>(orders, "hello", "world"));
        }
        assertThat(command("verify").output()).contains("missing   (id)=(1)", "extra     (id)=(the record hello)");

        sync.stop().startRecopying("orders").catchUp();

        assertVerifies();
    }

    @Test
    void aLoginOverTlsNeedsOnlyTheDocumentedRights() {
        String roots = "?sslrootcert=" + broker.certificateFile();
        String password = "p\"a\\ss word;";
        assertThat(check(broker.tlsAddress(), "?sslmode=verify-full")).contains("LOGIN_FAILED", "sslrootcert=FILE");
        assertThat(check(broker.tlsAddress(), "")).contains("LOGIN_FAILED", "asks for TLS");
        assertThat(check(broker.address(), roots)).contains("LOGIN_FAILED", "does not offer TLS");
        assertThat(check(broker.tlsAddress(), "?sslmode=require"))
                .contains("TLS, but the server is not verified")
                .doesNotContain("Cannot");

        sync.onTarget("password", password);
        assertThat(check("app@" + broker.loginAddress(), roots))
                .contains("LOGIN_FAILED", "password")
                .doesNotContain(password);
        broker.admin(admin -> admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        "app", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), password)))
                .all());
        Wait.until(
                "the login works",
                () -> check("app@" + broker.loginAddress(), roots).contains("MISSING_GRANT"));
        broker.admin(admin -> admin.createAcls(List.of(
                        allow(ResourceType.TOPIC, topics.prefix() + ".", PatternType.PREFIXED),
                        allow(ResourceType.TOPIC, "__penstock." + topics.prefix(), PatternType.LITERAL),
                        allow(ResourceType.TRANSACTIONAL_ID, "__penstock." + topics.prefix(), PatternType.LITERAL)))
                .all());
        Wait.until(
                "the rights are there",
                () -> !check("app@" + broker.loginAddress(), roots).contains("Cannot"));

        sync.onTarget("kafka", Map.of("compression.type", "zstd")).start();
        assertThat(newSummaries()).containsExactlyInAnyOrder("r orders 1", "r orders 2");
    }

    @Test
    void flinksOwnDebeziumFormatAddsTheTopicUp() throws Exception {
        sync.start();
        news();
        source.execute(
                "UPDATE orders SET amount = 10 WHERE id = 1; UPDATE orders SET region = 'EU' WHERE id = 3; DELETE FROM orders WHERE id = 2");
        news();
        sync.stop();

        TableEnvironment flink = TableEnvironment.create(
                org.apache.flink.configuration.Configuration.fromMap(Map.of("parallelism.default", "1")));
        flink.executeSql("""
                CREATE TABLE orders (id INT, region STRING, amount DECIMAL(8, 2), origin STRING METADATA FROM 'value.source.table' VIRTUAL)
                WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'properties.isolation.level' = 'read_committed',
                    'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', 'format' = 'debezium-json')
                """.formatted(orders, broker.address()));
        String last = "";
        try (CloseableIterator<org.apache.flink.types.Row> sums = flink.executeSql(
                        "SELECT origin, count(*), sum(amount) FROM orders GROUP BY origin")
                .collect()) {
            while (sums.hasNext()) {
                org.apache.flink.types.Row row = sums.next();
                last = "%s %s %s".formatted(row.getField(0), row.getField(1), row.getField(2));
            }
        }

        assertThat(last)
                .isEqualTo(
                        source.value("SELECT concat_ws(' ', 'orders', count(*), sum(amount)) FROM orders WHERE " + EU));
    }

    private String check(String address, String parameters) {
        sync.urls(source.urlWithoutTls(), "kafka://%s/%s%s".formatted(address, topics.prefix(), parameters));
        return command("check").output();
    }

    private static AclBinding allow(ResourceType type, String name, PatternType pattern) {
        return new AclBinding(
                new ResourcePattern(type, name, pattern),
                new AccessControlEntry("User:app", "*", AclOperation.ALL, AclPermissionType.ALLOW));
    }

    private String policyOf(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return broker.admin(admin -> admin.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get("cleanup.policy")
                .value();
    }

    private void set(String setting, String value) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, orders);
        broker.admin(admin -> admin.incrementalAlterConfigs(Map.of(
                        resource,
                        List.of(new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET))))
                .all());
        Wait.until(
                "the broker has the setting",
                () -> broker.admin(admin ->
                                admin.describeConfigs(List.of(resource)).all())
                        .get(resource)
                        .get(setting)
                        .value()
                        .equals(value));
    }
}
