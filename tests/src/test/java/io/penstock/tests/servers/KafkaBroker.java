package io.penstock.tests.servers;

import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.Uuid;

/** One broker on loopback, from Kafka's own jars and in a JVM of its own. Topics are made on first use, compacted and in three partitions. */
public final class KafkaBroker implements AutoCloseable {
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            advertised.listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            log.cleanup.policy=compact
            log.cleaner.dedupe.buffer.size=4194304
            num.partitions=3
            """;

    /** What Kafka's storage tool writes, which would take one more JVM. */
    private static final String IDENTITY = """
            version=1
            node.id=1
            cluster.id=%s
            directory.id=%s
            """;

    private final Path folder = Folders.createTemporary("penstock-kafka-");
    private final int port = Ports.pick();
    private final Daemon broker;

    /** Returns while the broker is still starting: its clients wait for it. */
    public KafkaBroker() throws IOException {
        Path data = Files.createDirectory(folder.resolve("data"));
        Folders.write(data.resolve("meta.properties"), IDENTITY.formatted(Uuid.randomUuid(), Uuid.randomUuid()));
        Path settings = Folders.write(
                folder.resolve("server.properties"),
                SETTINGS.formatted(address(), Ports.LOOPBACK + ":" + Ports.pick(), data));
        broker = new Daemon(
                "kafka",
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx384m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djava.net.preferIPv4Stack=true",
                        "-Dorg.apache.logging.log4j.level=WARN",
                        "-cp",
                        jars().resolve("*").toString(),
                        "kafka.Kafka",
                        settings.toString()),
                folder);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "close-kafka"));
        broker.start();
    }

    public String address() {
        return Ports.LOOPBACK + ":" + port;
    }

    /** A failure shows the broker's log. */
    public void awaitPort() {
        broker.retry("Kafka's port", () -> new Socket(Ports.LOOPBACK, port).close());
    }

    @Override
    public synchronized void close() {
        broker.close();
        Folders.delete(folder);
    }

    private static Path jars() {
        return Cache.folder(
                "kafka-4.1.1",
                target -> Commands.run(
                        new ProcessBuilder(
                                        "mvn",
                                        "-B",
                                        "-q",
                                        "dependency:copy-dependencies",
                                        "-DoutputDirectory=" + target)
                                .directory(Cli.HOME.resolve("tests/peers/kafka").toFile()),
                        Cache.INSTALL_TIMEOUT));
    }
}
