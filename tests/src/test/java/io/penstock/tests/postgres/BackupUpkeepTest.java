package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Restore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What keeps a running job's backup small. */
class BackupUpkeepTest extends PostgresFixture {
    @Test
    void aWindowHasOneFileForEachChangedTableThroughCheckpointsAndACrash() {
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, n integer); CREATE TABLE visits (id integer PRIMARY KEY); CREATE TABLE quiet (id integer PRIMARY KEY)");
        sync.wholeTable("orders")
                .wholeTable("visits")
                .wholeTable("quiet")
                .withoutTarget()
                .backup(Map.of())
                .flink("execution.checkpointing.interval", "100 ms");
        sync.start()
                .catchUp()
                .await(
                        "the copy is whole",
                        () -> !Backups.windows(sync.backupPath()).isEmpty());

        for (int id = 0; id < 4; id++) {
            source.execute(
                    "INSERT INTO orders VALUES (%1$d, 0); INSERT INTO visits VALUES (%1$d); UPDATE orders SET n = n + 1"
                            .formatted(id));
            sync.catchUp().awaitCheckpoints(2);
            if (id == 1) {
                sync.crash().start();
            }
        }
        sync.stop();

        assertThat(Backups.windows(sync.backupPath())).hasSize(2);
        assertThat(Path.of(sync.backupPath(), "data", "0000000001").toFile().list())
                .hasSize(3);
        assertThat(Backups.manifest(sync.backupPath(), 1).get("schemas")).hasSize(2);
        new Restore(sync.backupPath(), target).run();
        sync.assertEqualsSource(target);
    }

    @Test
    void withKeepTheJobCompactsAndPrunes() {
        source.execute("CREATE TABLE orders (id serial PRIMARY KEY)");
        sync.wholeTable("orders")
                .withoutTarget()
                .backupEvery(1)
                .backup(Map.of("keep", "1s"))
                .flink("execution.checkpointing.interval", "100 ms");
        sync.start().catchUp();

        sync.await("the first windows are gone", () -> {
            source.execute("INSERT INTO orders DEFAULT VALUES");
            return Files.exists(Path.of(sync.backupPath(), "floors"))
                    && !Files.exists(Backups.manifestFile(sync.backupPath(), 0));
        });
        sync.catchUp().stop();

        List<JsonNode> windows = Backups.windows(sync.backupPath());
        assertThat(windows.get(0).get("kind").asText()).isEqualTo("compacted");
        assertThat(Instant.parse(windows.get(0).get("lastCommit").asText()))
                .isBefore(Instant.now().minusSeconds(1));
        Backups.succeed("verify", sync.backupPath());
        new Restore(sync.backupPath(), target).run();
        sync.assertEqualsSource(target);
    }
}
