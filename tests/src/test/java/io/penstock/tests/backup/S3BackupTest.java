package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.EndpointUrl;
import io.penstock.model.error.ErrorCode;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.tests.conformance.Bank;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.mysql.MysqlTestEngine;
import io.penstock.tests.postgres.PostgresTestEngine;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.KeyFiles;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole jobs on a real S3-compatible server. */
@Tag("long")
class S3BackupTest {
    private final S3Server store = Servers.sharedS3();
    private final String location = store.newLocation();
    private final List<TestDatabase> databases = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void release() {
        databases.forEach(TestDatabase::release);
    }

    @Test
    void aSignedChainAndItsFollowerComeThroughSigkill() throws IOException {
        Engine engine = new PostgresTestEngine();
        TestDatabase source = own(engine.newSource());
        TestDatabase replica = own(engine.newTarget());
        KeyFiles keys = KeyFiles.in(folder);
        Map<String, String> environment = new HashMap<>(store.environment());
        environment.putAll(Map.of(
                "BACKUP_KEY",
                Files.readString(keys.signingKey()),
                "PENSTOCK_PUBLIC_KEY",
                Files.readString(keys.publicKey())));
        Object[] follow = {"restore", location, "--target", replica.url(), "--follow"};
        try (Sync sync = new Sync(source, replica)
                .withoutTarget()
                .backupEvery(400)
                .backup(Map.of("path", location, "signing-key", "${BACKUP_KEY}"))) {
            try (Bank bank = new Bank(engine, source, sync, 1);
                    TargetAdmin admin = Engines.target(TargetSettings.toLookAt(
                                    EndpointUrl.parse("target", null, replica.url()), sync.name()))
                            .openAdmin()) {
                for (int run = 0; run < 2; run++) {
                    long applied = admin.progress().map(Progress::movedIn).orElse(0L);
                    int windows = Backups.windows(location).size();
                    try (Cli job = Cli.start(environment, "run", sync.file())) {
                        job.awaitWhileRunning(
                                "more windows close",
                                () -> Backups.windows(location).size() > windows + 1);
                        try (Cli follower = Cli.start(environment, follow)) {
                            follower.awaitWhileRunning(
                                    "more is applied",
                                    () -> admin.progress()
                                            .filter(progress -> progress.movedIn() > applied)
                                            .isPresent());
                        }
                    }
                }
            }
            try (Cli last = Cli.start(environment, "run", sync.file(), "--until-caught-up")) {
                assertThat(last.awaitExit().exitCode()).as(last::output).isZero();
            }
            try (Restore follower = new Restore(location, replica).follow()) {
                follower.await(
                        "the replica is equal",
                        () -> Stream.of("accounts", "ledger", "visits")
                                .allMatch(table -> sync.difference(table, "*").isEmpty()));
            }
            assertThat(Cli.runHere("backup", "compact", location).lastLine()).startsWith("BAD_KEY: ");
            Backups.succeed("compact", location, "--signing-key", keys.signingKey());
            assertThat(Backups.succeed("prune", location).get("objects").asLong())
                    .isPositive();
            assertThat(Backups.succeed("verify", location, "--public-key", keys.publicKey())
                            .get("manifests")
                            .asLong())
                    .isOne();
        }
    }

    /** MySQL lets any number of jobs read its log, so only the store can stop the second. */
    @Test
    void ofTwoWritersTheNewerWinsAndTheOlderStops() {
        Engine engine = new MysqlTestEngine(Servers.sharedMysql());
        TestDatabase source = own(engine.newSource());
        TestDatabase restored = own(engine.newTarget());
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY)");
        try (Sync sync = new Sync(source, restored)
                .withoutTarget()
                .wholeTable("orders")
                .backupEvery(1)
                .backup(Map.of("path", location))) {
            sync.start()
                    .catchUp()
                    .await("the copy is whole", () -> !Backups.windows(location).isEmpty());
            long epoch = sync.progress().epoch();
            try (Sync rival = sync.rival().startFromBackup(false)) {
                rival.awaitProgress("the rival has the log open", progress -> progress.epoch() > epoch);
                source.execute("INSERT INTO orders VALUES (1)");
                sync.assertRefuses(ErrorCode.FENCED, "a newer job has taken");

                source.execute("INSERT INTO orders VALUES (2)");
                rival.catchUp().stop();
            }
            new Restore(location, restored).run();
            sync.assertEqualsSource(restored);
        }
    }

    private TestDatabase own(TestDatabase database) {
        databases.add(database);
        return database;
    }
}
