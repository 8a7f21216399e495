package io.penstock.tests.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.Status;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens, a limited copy and {@code status}, through vtgate. */
@Tag("long")
class VitessOperationsTest {
    private final VitessCluster cluster = Servers.sharedVitess();
    private final Orders orders = new Orders(cluster);
    private final Sync sync = orders.sync;

    @TempDir
    Path folder;

    @AfterEach
    void release() {
        orders.close();
    }

    /** The gRPC port reads its accounts only at its start, so here it is the token that is wrong for a while. */
    @Test
    void theStreamAsksForItsTokenAnew() throws IOException {
        Path token = Files.writeString(folder.resolve("token"), cluster.password());
        try (Relay relay = new Relay(cluster)) {
            String url = cluster.url()
                    .replaceFirst("//.*@", "//" + cluster.user() + "@")
                    .replaceFirst("\\?.*", "?grpc-port=" + relay.port());
            sync.urls(url, orders.target.url())
                    .onSource("password-command", "cat '%s'".formatted(token))
                    .start()
                    .catchUp();

            // The SQL port's connections are made with what the command has just printed, and the stream's is not.
            sync.await("the stream is turned down", () -> {
                Files.writeString(token, cluster.password());
                Cli.runHere("check", sync.file());
                Files.writeString(token, "expired");
                int calls = relay.logins.size();
                AtomicBoolean broken = new AtomicBoolean();
                relay.editor = response -> broken.getAndSet(true) ? response : null;
                int retries = sync.retries().size();
                Wait.until("it has tried again", () -> sync.retries().size() > retries + 1);
                return relay.logins.size() > calls
                        && sync.retries().stream()
                                .anyMatch(failure -> failure.getMessage()
                                        .matches(".*UNAUTHENTICATED.*rotating.*|.*PERMISSION_DENIED.*rotating.*"));
            });
            Files.writeString(token, cluster.password());
            orders.insert(1, Orders.LOW_TENANT, "EU", "");

            sync.catchUp().assertTargetEqualsSource();
        }
    }

    @Test
    void theCopyIsLimitedOverAllShardsAndStatusKnowsTheExpiry() {
        orders.insertMany(0, 4000);
        long startNanos = System.nanoTime();
        sync.onSource("copy-rows-per-second", 400).start().catchUp().assertTargetEqualsSource();
        assertThat(4000L)
                .isLessThanOrEqualTo(400 * (2 + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos)));

        Status well = Status.await(sync, "1h", "healthy", "true");

        MysqlDatabase shard = new MysqlDatabase(() -> cluster.connectShard("80-"));
        long retention = 1000 * shard.number("SELECT @@binlog_expire_logs_seconds");
        shard.release();
        assertThat(well.report().get("logRetentionMillis").asLong()).isEqualTo(retention);
        assertThat(well.report().get("logExpiresInMillis").asLong()).isBetween(1L, retention);
    }
}
