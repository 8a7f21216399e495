package io.penstock.examples.kafka;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.penstock.api.PenstockSource;
import io.penstock.api.ScopedChange;
import java.io.UncheckedIOException;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Keeps a compacted Kafka topic for each table, holding the rows that match its filter. */
public final class ScopeToKafka {
    private static final String USAGE =
            "Usage: flink run scope-to-kafka.jar NAME URL BROKERS 'TABLE [WHERE FILTER]'...";
    private static final int FIRST_TABLE = 3;
    private static final ObjectMapper JSON = new ObjectMapper();

    private ScopeToKafka() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length <= FIRST_TABLE) {
            throw new IllegalArgumentException(USAGE);
        }
        String name = arguments[0];
        PenstockSource source = PenstockSource.of(name, arguments[1]);
        if (System.getenv("SOURCE_PASSWORD") != null) {
            source.password("${SOURCE_PASSWORD}");
        }
        for (int index = FIRST_TABLE; index < arguments.length; index++) {
            String[] tableAndFilter = arguments[index].split("(?i)\\s+where\\b", 2);
            source.table(tableAndFilter[0], tableAndFilter.length == 2 ? tableAndFilter[1].strip() : null);
        }

        // After a crash some changes are sent again, in order, so each key still ends on its last.
        KafkaSink<ScopedChange> topics = KafkaSink.<ScopedChange>builder()
                .setBootstrapServers(arguments[2])
                .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
                .setRecordSerializer((change, context, timestamp) -> toRecord(name, change))
                .build();

        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        if (!environment.getCheckpointConfig().isCheckpointingEnabled()) {
            environment.enableCheckpointing(5_000);
        }
        source.addTo(environment).sinkTo(topics).name("Kafka").uid("kafka");
        environment.execute(name);
    }

    /** A row that leaves becomes a tombstone: its key, with no value. */
    private static ProducerRecord<byte[], byte[]> toRecord(String name, ScopedChange change) {
        try {
            return new ProducerRecord<>(
                    name + "." + change.table().replace("\"", ""),
                    JSON.writeValueAsBytes(change.key()),
                    change.kind() == ScopedChange.Kind.OUT ? null : JSON.writeValueAsBytes(change.row()));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
