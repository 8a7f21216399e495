package io.penstock.peers.debezium;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.JsonByteArray;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Sends a connector's records to Kafka as JSON without schemas, until stdin closes. The arguments are the broker, and Debezium's options as key=value. Like
 * Debezium Server, it stores an offset once the broker has the batch, and uses no transactions.
 */
public final class KafkaForwarder {
    private KafkaForwarder() {}

    public static void main(String[] args) throws IOException {
        Properties options = new Properties();
        options.setProperty("converter.schemas.enable", "false");
        for (int i = 1; i < args.length; i++) {
            String[] option = args[i].split("=", 2);
            options.setProperty(option[0], option[1]);
        }
        KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        args[0],
                        "batch.size",
                        256 << 10,
                        "linger.ms",
                        100,
                        "enable.metrics.push",
                        false),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        new Thread(DebeziumEngine.create(JsonByteArray.class)
                        .using(options)
                        .notifying((records, committer) -> {
                            for (ChangeEvent<byte[], byte[]> record : records) {
                                producer.send(new ProducerRecord<>(record.destination(), record.key(), record.value()));
                            }
                            producer.flush();
                            if (!records.isEmpty()) {
                                committer.markProcessed(records.get(records.size() - 1));
                            }
                            committer.markBatchFinished();
                        })
                        .using((success, message, error) -> RowCounter.fail(message, error))
                        .build())
                .start();
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }
}
