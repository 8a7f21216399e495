package io.penstock.tests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.support.Cli;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;

/**
 * One broker on loopback, from Kafka's own jars and in a JVM of its own. Topics have three partitions. It has a plain port, one behind a proxy, one with TLS, and
 * one with TLS and a SASL login, which alone is subject to ACLs.
 */
public final class KafkaBroker implements AutoCloseable {
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s,PROXIED://%3$s,SSL://%5$s,SASL_SSL://%6$s
            advertised.listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s,PROXIED://%4$s,SSL://%5$s,SASL_SSL://%6$s
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            ssl.keystore.type=PEM
            ssl.keystore.location=%7$s
            sasl.enabled.mechanisms=SCRAM-SHA-512
            listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
            super.users=User:ANONYMOUS
            log.dirs=%8$s
            log.cleaner.dedupe.buffer.size=4194304
            num.partitions=3
            offsets.topic.replication.factor=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=2
            broker.session.timeout.ms=3000
            broker.heartbeat.interval.ms=500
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
    private final int hiddenPort = Ports.pick();
    private final int tlsPort = Ports.pick();
    private final int loginPort = Ports.pick();
    private final TcpProxy proxy = new TcpProxy(hiddenPort, Duration.ZERO);
    private final Daemon broker;

    /**
     * Returns while the broker is still starting.
     *
     * @param more lines of settings
     * @param isTimed whether it gets the full compiler, which a short test never repays
     */
    public KafkaBroker(String more, boolean isTimed) {
        Path data = folder.resolve("data");
        data.toFile().mkdir();
        Folders.write(data.resolve("meta.properties"), IDENTITY.formatted(Uuid.randomUuid(), Uuid.randomUuid()));
        ServerCertificate certificate = ServerCertificate.generate(folder);
        Folders.write(certificateFile(), certificate.certificatePem());
        Path keys = Folders.write(folder.resolve("keys.pem"), certificate.keyPem() + certificate.certificatePem());
        Path settings = Folders.write(
                folder.resolve("server.properties"),
                SETTINGS.formatted(
                                address(),
                                at(Ports.pick()),
                                at(hiddenPort),
                                proxiedAddress(),
                                tlsAddress(),
                                loginAddress(),
                                keys,
                                data)
                        + more);
        broker = new Daemon(
                "kafka",
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx384m",
                        "-XX:TieredStopAtLevel=" + (isTimed ? 4 : 1),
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
        return at(port);
    }

    public String proxiedAddress() {
        return at(proxy.port());
    }

    public String tlsAddress() {
        return at(tlsPort);
    }

    public String loginAddress() {
        return at(loginPort);
    }

    public TcpProxy proxy() {
        return proxy;
    }

    public Path certificateFile() {
        return folder.resolve("certificate.pem");
    }

    public long pid() {
        return broker.pid();
    }

    /** A failure shows the broker's log. */
    public KafkaBroker awaitReady() {
        broker.retry("Kafka", () -> new Socket(Ports.LOOPBACK, port).close());
        broker.retry(
                "Kafka",
                () -> assertThat(admin(admin -> admin.describeCluster().nodes()).size())
                        .isOne());
        return this;
    }

    /** Kills it first. */
    public void restart() {
        broker.start();
        awaitReady();
    }

    public <T> T admin(Function<Admin, KafkaFuture<T>> call) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address(), "enable.metrics.push", false))) {
            return call.apply(admin).get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String at(int port) {
        return Ports.LOOPBACK + ":" + port;
    }

    @Override
    public synchronized void close() {
        proxy.close();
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
