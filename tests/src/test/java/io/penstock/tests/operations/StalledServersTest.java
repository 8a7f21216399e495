package io.penstock.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.error.ErrorCode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.S3Proxy;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sql;
import io.penstock.tests.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server that is locked, silent or closed for a while neither ends the job nor keeps it from being stopped. */
class StalledServersTest extends OrdersFixture {
    @Test
    void aTargetThatTakesNoConnectionsForAMomentIsRetried() {
        sync.start().catchUp();
        target.disconnect();
        source.execute("ALTER DATABASE %s ALLOW_CONNECTIONS false".formatted(target.name()));
        try {
            source.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
                    .formatted(target.name()));
            addOrder();
            sync.await(
                    "a login is retried",
                    () -> sync.retries().stream()
                            .anyMatch(retry -> retry.code() == ErrorCode.UNREACHABLE
                                    && retry.sentence().contains("not currently accepting connections")));
        } finally {
            source.execute("ALTER DATABASE %s ALLOW_CONNECTIONS true".formatted(target.name()));
        }
        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void aSignalEndsAJobWhoseTargetIsLocked() throws SQLException {
        try (Cli job = Cli.start("run", sync.file());
                Connection holder = target.connect()) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));
            Sql.execute(holder, "BEGIN; LOCK TABLE orders");
            addOrder();
            assertEndsWhileItWaitsForALock(job);
            assertThat(sync.stateDirectory().resolve("rest-address")).doesNotExist();
        }
        Wait.until("its sessions are gone", () -> lockWaits().isEmpty());
        // This one is held up in its first checks.
        try (Connection holder = target.connect()) {
            Sql.execute(holder, "BEGIN; LOCK TABLE penstock.progress");
            try (Cli job = Cli.start("run", sync.file())) {
                assertEndsWhileItWaitsForALock(job);
            }
        }
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    @Tag("long")
    void aStoreThatAnswersNoReadLeavesTheLogFlowing() throws IOException {
        S3Server server = Servers.sharedS3();
        AtomicBoolean silent = new AtomicBoolean();
        AtomicInteger unanswered = new AtomicInteger();
        CompletableFuture<Void> end = new CompletableFuture<>();
        try (S3Proxy proxy = new S3Proxy(server, method -> {
            if (method.equals("GET") && silent.get()) {
                unanswered.incrementAndGet();
                end.join();
            }
            return S3Proxy.Fault.NONE;
        })) {
            sync.backup(Map.of("path", proxy.reroute(server.newLocation())))
                    .start()
                    .catchUp();
            silent.set(true);
            sync.await("the store is asked", () -> unanswered.get() > 0);
            addOrder();
            // The client gives up on a read, and sends the next, only after half a minute.
            sync.await("the row arrives, or that read is given up", () -> targetIsCurrent() || unanswered.get() > 1);
            assertThat(unanswered).hasValue(1);

            end.complete(null);
            sync.stop().assertTargetEqualsSource();
        } finally {
            end.complete(null);
        }
    }

    @Test
    @Tag("long")
    void credentialsThatAreAwayOrRotatedAreWaitedFor(@TempDir Path folder) throws IOException {
        S3Server server = Servers.sharedS3();
        Map<String, String> login = server.environment();
        String good = profile(login.get("AWS_ACCESS_KEY_ID"), login.get("AWS_SECRET_ACCESS_KEY"));
        Path file = replace(folder.resolve("credentials"), good);
        sync.backup(Map.of("path", server.newLocation())).backupEvery(1);
        Map<String, String> environment = Map.of(
                "AWS_SHARED_CREDENTIALS_FILE", file.toString(),
                "AWS_CONFIG_FILE", Files.createFile(folder.resolve("config")).toString(),
                "AWS_EC2_METADATA_DISABLED", "true");
        try (Cli job = Cli.start(environment, "run", sync.file())) {
            job.awaitWhileRunning("it is live", () -> job.output().contains("live: "));
            for (Map.Entry<String, String> fault : List.of(
                    Map.entry("[default]\ncredential_process = false\n", "could not be renewed"),
                    Map.entry(profile("retired", "secret"), "InvalidAccessKeyId"))) {
                replace(file, fault.getKey());
                // A restart for any reason has the job log in anew.
                source.query(
                        "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
                job.awaitWhileRunning("it retries", () -> job.output().contains(fault.getValue()));
                replace(file, good);
                addOrder();
                job.awaitWhileRunning("it has recovered", this::targetIsCurrent);
            }
            assertThat(job.terminate().exitCode()).isZero();
        }
    }

    @Test
    @Tag("long")
    void aRunDoesNotClaimToHaveCaughtUpABackupThatMissedItsLastSavepoint(@TempDir Path folder) throws IOException {
        Path file = Folders.write(sync.file(), """
                name: %s
                source: {url: "%s"}
                scopes:
                  eu: {tables: {orders: region = 'EU'}, backup: {path: "%s"}}
                  us: {tables: {orders: region = 'US'}, target: {url: "%s"}}
                """.formatted(sync.name(), source.url(), folder, target.url()));
        assertThat(Cli.run("run", file, "--until-caught-up").exitCode()).isZero();
        // A file in the place of this folder fails the scope at the savepoint, and no sooner.
        Folders.delete(folder.resolve("labels"));
        Files.createFile(folder.resolve("labels"));
        addOrder();

        assertThat(Cli.run("run", file, "--until-caught-up").exitCode()).isNotZero();

        Files.delete(folder.resolve("labels"));
        assertThat(Cli.run("run", file, "--until-caught-up").exitCode()).isZero();
    }

    private void assertEndsWhileItWaitsForALock(Cli job) {
        job.awaitWhileRunning("it waits for the lock", () -> !lockWaits().isEmpty());
        Cli.Result stopped = job.terminate();
        assertThat(stopped.lastLine()).matches("\\S+Z Stopped without a savepoint.*");
        assertThat(stopped.exitCode()).isZero();
    }

    private List<String> lockWaits() {
        return target.query(
                "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
    }

    private static String profile(String key, String secret) {
        return "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\n".formatted(key, secret);
    }

    private static Path replace(Path file, String text) throws IOException {
        return Files.move(Files.writeString(file.resolveSibling("new"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
