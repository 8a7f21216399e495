package io.penstock.tests.benchmark;

import static io.penstock.tests.servers.VitessCluster.KEYSPACE;
import static java.util.stream.Collectors.joining;

import io.penstock.tests.benchmark.JvmProcess.StopBy;
import io.penstock.tests.servers.VitessCluster;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Debezium's Vitess connector in its embedded engine, from {@code tests/peers/debezium}. */
final class Debezium extends Counter {
    static final String NAME = "debezium";

    private static final Peer PEER = new Peer(NAME);
    private static final List<String> OPTIONS = List.of(
            "name=benchmark",
            "topic.prefix=benchmark",
            "connector.class=io.debezium.connector.vitess.VitessConnector",
            "offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "vitess.tablet.type=MASTER",
            "vitess.keyspace=" + KEYSPACE,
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
    Counting start(VitessOrders orders, Map<String, String> positions, Path folder) throws IOException {
        VitessCluster cluster = orders.cluster;
        Path countFile = Files.write(folder.resolve("count"), new byte[Long.BYTES]);
        List<String> command = Peer.java(folder);
        command.addAll(List.of(
                "-cp",
                PEER.built("classes") + File.pathSeparator + String.join(File.pathSeparator, PEER.jars()),
                "io.penstock.peers.debezium.RowCounter",
                countFile.toString(),
                "database.hostname=" + cluster.host(),
                "database.port=" + cluster.grpcPort(),
                "database.user=" + cluster.grpcOnlyUser(),
                "database.password=" + cluster.grpcOnlyPassword(),
                "table.include.list=" + KEYSPACE + "." + orders.table(),
                "vitess.shard=" + String.join(",", positions.keySet())));
        command.addAll(OPTIONS);
        if (positions.containsValue("")) {
            command.add("snapshot.mode=initial");
        } else {
            command.addAll(List.of("snapshot.mode=never", "vitess.vgtid=" + vgtid(positions)));
        }
        return new Counting(
                new JvmProcess(NAME, new ProcessBuilder(command), StopBy.CLOSING_STDIN),
                () -> ByteBuffer.wrap(Files.readAllBytes(countFile)).getLong());
    }

    private static String vgtid(Map<String, String> positions) {
        return positions.entrySet().stream()
                .map(shard -> "{\"keyspace\": \"%s\", \"shard\": \"%s\", \"gtid\": \"%s\"}"
                        .formatted(KEYSPACE, shard.getKey(), shard.getValue()))
                .collect(joining(", ", "[", "]"));
    }
}
