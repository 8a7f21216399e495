package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TrustStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gRPC port is protected as the SQL port is. */
class VitessTlsTest {
    private final VitessCluster cluster = Servers.sharedVitess();
    private final Orders orders = new Orders(cluster);

    @TempDir
    private Path folder;

    @AfterEach
    void release() {
        orders.close();
    }

    @Test
    void theStreamIsEncryptedWhereItCanBe() {
        try (TcpProxy proxy = new TcpProxy(cluster.grpcPort(), Duration.ZERO)) {
            // Every gRPC connection begins so, under its TLS if it has any.
            proxy.loseReplyTo(Pattern.compile("PRI \\* HTTP/2"));

            String output = check(proxy.port(), "").output();

            assertThat(proxy.hasLostReply()).as("gRPC in clear").isFalse();
            assertThat(output).contains("gRPC port %d: TLS, but the server is not verified".formatted(proxy.port()));
        }
    }

    @Test
    void mysqlsParametersHoldForTheStream() throws Exception {
        try (Relay plain = new Relay(cluster)) {
            assertThat(check(plain.port(), "&sslMode=REQUIRED").lastLine())
                    .contains("LOGIN_FAILED", "does not offer TLS", "grpc-sslmode=disable");
            assertThat(plain.logins).isEmpty();
        }
        Path right = TrustStores.write(cluster.caCertificate(), folder.resolve("right.jks"));
        Path wrong = TrustStores.write(Servers.sharedPostgres().caCertificate(), folder.resolve("wrong.jks"));

        assertThat(check(cluster.grpcPort(), "&" + TrustStores.parameters(right))
                        .output())
                .containsPattern("gRPC port \\d+: TLS, with the certificate and the host name verified")
                .contains("No problems found.");
        assertThat(check(cluster.grpcPort(), "&sslmode=disable&grpc-sslmode=require&" + TrustStores.parameters(wrong))
                        .lastLine())
                .contains("LOGIN_FAILED", "the gRPC port", "cannot be verified against the trust store");
    }

    @Test
    @Tag("long")
    void offLoopbackPreferDoesNotSendThePasswordInClear() throws IOException {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost vtgate.test\n");
        try (Relay plain = new Relay(cluster)) {
            String url = cluster.url()
                    .replace("@127.0.0.1:", "@vtgate.test:")
                    .replaceFirst("\\?.*", "?sslmode=prefer&grpc-port=" + plain.port());
            try (Cli cli = Cli.start(
                    Map.of("PENSTOCK_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts),
                    "check",
                    orders.sync.urls(url, orders.target.url()).file())) {
                assertThat(cli.awaitExit().lastLine()).contains("does not offer TLS", "grpc-sslmode=disable");
            }
            assertThat(plain.logins).isEmpty();
        }
    }

    private Cli.Result check(int grpcPort, String parameters) {
        orders.streamThrough("grpc-port=" + grpcPort + parameters);
        return Cli.runHere("check", orders.sync.file());
    }
}
