package io.penstock.tests.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code 'penstock-backup'}, against what the source held at each point. */
@Tag("long")
class BackupTableTest {
    private static final String QUERY = "SELECT id, amount, note FROM orders WHERE region = 'EU'";

    private final PostgresDatabase source = PostgresDatabase.source(Servers.sharedPostgres());
    private final Sync sync = new Sync(source, source)
            .withoutTarget()
            .table("orders", "region = 'EU'")
            .wholeTable("products")
            .backup(Map.of());

    @AfterEach
    void release() {
        sync.close();
        source.release();
    }

    @Test
    void takesTheKeyOfAnEncryptedBackup() throws Exception {
        source.execute(Manual.SHOP + "; ALTER TABLE orders ADD note text");
        Path key = Folders.write(sync.file().resolveSibling("backup.key"), "the key of this test's backup");
        sync.backup(Map.of("encryption-key-file", key.toString()))
                .start()
                .catchUp()
                .stop();

        try (UserJob job = new UserJob(
                sync.name(), Map.of("execution.runtime-mode", "batch", "execution.checkpointing.interval", ""))) {
            define(job, ", 'encryption-key-file' = '%s'".formatted(key));
            job.keep("newest", "SELECT * FROM stored_orders").start();
            job.awaitRows("newest", UserJob.ask(source, QUERY));
        }
    }

    @Test
    void isReadAtEachPointAndFollowed() throws Exception {
        source.execute(
                Manual.SHOP + "; ALTER TABLE orders ADD note text; ALTER TABLE orders ALTER note SET STORAGE EXTERNAL");
        source.execute("UPDATE orders SET note = id || repeat('-', 3000)");
        sync.start().catchUp();
        source.execute(
                "UPDATE orders SET region = 'US' WHERE id = 1; UPDATE orders SET amount = 3 WHERE id = 2; TRUNCATE products");
        long window = Backups.windowOf(sync.backupPath(), publish());
        List<String> atWindow = UserJob.ask(source, QUERY);

        source.execute("UPDATE orders SET amount = 5 WHERE id = 3");
        List<String> atTime = UserJob.ask(source, QUERY);
        String time = source.value("SELECT to_char(clock_timestamp() + '1 ms', 'YYYY-MM-DD HH24:MI:SS.MS+00')");
        Wait.until(
                "that time has passed",
                () -> source.value("SELECT clock_timestamp() > '%s'::timestamptz + '2 ms'".formatted(time))
                        .equals("t"));
        source.execute(
                "TRUNCATE orders; INSERT INTO orders VALUES (2, 1, 'EU', 1, repeat('x', 3000)), (8, 1, 'EU', 1, repeat('y', 3000))");
        publish();

        try (UserJob job = new UserJob(
                sync.name(), Map.of("execution.runtime-mode", "batch", "execution.checkpointing.interval", ""))) {
            define(job);
            job.keep("at_window", "SELECT * FROM stored_orders /*+ OPTIONS('to-window' = '%d') */".formatted(window))
                    .keep("at_time", "SELECT * FROM stored_orders /*+ OPTIONS('to-time' = '%s') */".formatted(time))
                    .keep("newest", "SELECT 1, count(*), sum(amount) FROM stored_orders")
                    .start();
            job.awaitRows("at_window", atWindow);
            job.awaitRows("at_time", atTime);
            job.awaitRows("newest", List.of("1|2|2.00"));
        }
        try (UserJob job = new UserJob()) {
            define(job);
            job.keep("followed", "SELECT * FROM stored_orders /*+ OPTIONS('follow' = 'true') */")
                    .start();
            job.awaitRows("followed", UserJob.ask(source, QUERY));
            source.execute("ALTER TABLE orders ADD later int");
            source.execute("UPDATE orders SET amount = 9, later = 1; UPDATE orders SET region = 'US' WHERE id = 8");
            publish();
            job.awaitRows("followed", UserJob.ask(source, QUERY));
        }

        Files.delete(Path.of(
                sync.backupPath(),
                Backups.files(Backups.manifest(sync.backupPath(), window), "changes", "orders")
                        .get(0)));
        try (UserJob job = new UserJob()) {
            define(job);
            assertThat(job.keep("damaged", "SELECT * FROM stored_orders")
                            .start()
                            .awaitRefusal())
                    .startsWith("BACKUP_DAMAGED: ");
            assertThat(Kept.rows(job.sinkId("damaged"))).isEmpty();
        }
    }

    private String publish() {
        return sync.catchUp().savepoint();
    }

    private void define(UserJob job) {
        define(job, "");
    }

    private void define(UserJob job, String moreOptions) {
        job.sql(Manual.statements(Manual.blocks("docs/sql.md", "sql", source).get(2))
                .get(0)
                .replace("s3://backups/shop-eu'", sync.backupPath() + "'" + moreOptions)
                .replace("PRIMARY KEY", "note STRING, PRIMARY KEY"));
    }
}
