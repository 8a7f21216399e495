package io.penstock.tests.benchmark;

import static io.penstock.tests.servers.VitessCluster.KEYSPACE;
import static java.util.stream.Collectors.joining;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import io.penstock.tests.events.TopicSet;
import io.penstock.tests.servers.VitessCluster;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Debezium's connectors in its embedded engine, from {@code tests/peers/debezium}. */
final class Debezium extends Counter {
    static final String NAME = "debezium";

    private static final Peer PEER = new Peer(NAME);
    private static final List<String> OPTIONS = List.of(
            "name=benchmark",
            "topic.prefix=benchmark",
            // A delete would count twice.
            "tombstones.on.delete=false",
            "max.batch.size=8192",
            "max.queue.size=32768",
            "poll.interval.ms=10");

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void build() {
        PEER.build();
    }

    @Override
    boolean copies() {
        return true;
    }

    @Override
    Counting start(Workload workload, Map<String, String> positions, Path folder) throws IOException {
        Path countFile = Files.write(folder.resolve("count"), new byte[Long.BYTES]);
        List<String> command = command("RowCounter", countFile.toString(), folder);
        command.addAll(
                workload instanceof VitessOrders orders
                        ? ofVitess(orders, positions)
                        : ofServer(workload.source(), workload.table(), folder));
        return new Counting(
                new JvmProcess(NAME, new ProcessBuilder(command), StopBy.CLOSING_STDIN),
                () -> ByteBuffer.wrap(Files.readAllBytes(countFile)).getLong());
    }

    /** With the settings under which its events are Penstock's. */
    static Running startIntoKafka(Database source, String table, TopicSet topics, Path folder) throws IOException {
        List<String> command = command("KafkaForwarder", topics.broker().address(), folder);
        command.addAll(List.of(
                "topic.prefix=" + topics.prefix(), "tombstones.on.delete=true", "decimal.handling.mode=string"));
        command.addAll(ofServer(source, table, folder));
        return new JvmProcess(NAME, new ProcessBuilder(command), StopBy.CLOSING_STDIN);
    }

    private static List<String> command(String program, String argument, Path folder) throws IOException {
        List<String> command = Peer.java(folder);
        command.addAll(List.of(
                "-cp",
                PEER.built("classes") + File.pathSeparator + String.join(File.pathSeparator, PEER.jars()),
                "io.penstock.peers.debezium." + program,
                argument));
        command.addAll(OPTIONS);
        return command;
    }

    /** The catch-up goes on from the offset that the copy stored. */
    private static List<String> ofServer(Database source, String table, Path folder) {
        List<String> options = new ArrayList<>(List.of(
                "offset.storage.file.filename=" + folder.resolve("offsets"),
                "offset.flush.interval.ms=0",
                "database.hostname=" + source.url().getHost(),
                "database.port=" + source.url().getPort(),
                "database.user=" + source.user(),
                "database.password=" + source.password(),
                "table.include.list=%s.%s".formatted(source.isPostgres() ? "public" : source.name(), table)));
        options.addAll(
                source.isPostgres()
                        ? List.of(
                                "connector.class=io.debezium.connector.postgresql.PostgresConnector",
                                "plugin.name=pgoutput",
                                "database.sslmode=disable",
                                "database.dbname=" + source.name())
                        : List.of(
                                "connector.class=io.debezium.connector.mysql.MySqlConnector",
                                "database.server.id=5500",
                                "database.ssl.mode=disabled",
                                "database.allowPublicKeyRetrieval=true",
                                "include.schema.changes=false",
                                "schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory",
                                "schema.history.internal.file.filename=" + folder.resolve("history")));
        return options;
    }

    private static List<String> ofVitess(VitessOrders orders, Map<String, String> positions) {
        VitessCluster cluster = orders.cluster;
        List<String> options = new ArrayList<>(List.of(
                "connector.class=io.debezium.connector.vitess.VitessConnector",
                "offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
                "vitess.tablet.type=MASTER",
                "vitess.keyspace=" + KEYSPACE,
                "database.hostname=" + cluster.host(),
                "database.port=" + cluster.grpcPort(),
                "database.user=" + cluster.grpcOnlyUser(),
                "database.password=" + cluster.grpcOnlyPassword(),
                "table.include.list=" + KEYSPACE + "." + orders.table(),
                "vitess.shard=" + String.join(",", positions.keySet())));
        options.addAll(
                positions.containsValue("")
                        ? List.of("snapshot.mode=initial")
                        : List.of("snapshot.mode=never", "vitess.vgtid=" + vgtid(positions)));
        return options;
    }

    private static String vgtid(Map<String, String> positions) {
        return positions.entrySet().stream()
                .map(shard -> "{\"keyspace\": \"%s\", \"shard\": \"%s\", \"gtid\": \"%s\"}"
                        .formatted(KEYSPACE, shard.getKey(), shard.getValue()))
                .collect(joining(", ", "[", "]"));
    }
}
