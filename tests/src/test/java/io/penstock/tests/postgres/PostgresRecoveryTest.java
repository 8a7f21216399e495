package io.penstock.tests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.run.embedded.StateDirectory;
import io.penstock.model.error.ErrorCode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.conformance.RecoverySuite;
import io.penstock.tests.servers.Commands;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shared recovery suite, and what can happen to a Postgres slot, publication and target. */
class PostgresRecoveryTest extends RecoverySuite {
    @Override
    protected Engine engine() {
        return new PostgresTestEngine();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            no longer exists | SELECT pg_drop_replication_slot('$s')
            recreated        | SELECT pg_drop_replication_slot('$s'), pg_create_logical_replication_slot('$s', 'pgoutput')
            has moved on     | SELECT pg_replication_slot_advance('$s', pg_current_wal_lsn())
            """)
    void aSlotThatNoLongerHoldsThePositionIsRefused(String evidence, String sql) {
        runAndStop();
        source.execute("INSERT INTO orders VALUES (2, 'EU', 0, '')");

        source.execute(sql.replace("$s", slot()));

        sync.start().assertRefuses(ErrorCode.POSITION_LOST, slot(), evidence);
        assertThat(target.query("SELECT id FROM orders")).containsExactly("1");
    }

    /** The publication is put back, so only its history tells. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DROP TABLE orders        | ADD TABLE orders
            SET (publish = 'update') | SET (publish = 'insert, update, delete, truncate')
            """)
    void aPublicationThatWithheldChangesHasTheTableCopiedAgain(String change, String undo) {
        runAndStop();

        source.execute("ALTER PUBLICATION %s %s".formatted(slot(), change));
        source.execute("INSERT INTO orders VALUES (2, 'EU', 0, '')");
        source.execute("ALTER PUBLICATION %s %s".formatted(slot(), undo));

        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    void theSlotFollowsCheckpointsWhileOurTablesAreIdle() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").withoutPeriodicCheckpoints().start().catchUp();
        source.execute("CREATE TABLE other AS SELECT n FROM generate_series(1, 10000) AS n");
        String passed = "SELECT (confirmed_flush_lsn >= '%s')::int FROM pg_replication_slots WHERE slot_name = '%s'"
                .formatted(source.value("SELECT pg_current_wal_insert_lsn()"), slot());

        sync.catchUp();
        assertThat(source.number(passed)).as("confirmed without a checkpoint").isZero();

        sync.crash().flink("execution.checkpointing.interval", "200 ms").start();
        sync.await("the slot moves", () -> source.number(passed) == 1);
    }

    @Test
    void anOlderSavepointIsRefusedOnceTheSlotHasMovedOn(@TempDir Path kept) throws IOException {
        runAndStop();
        Path savepoint = kept.resolve("savepoint");
        Files.move(new StateDirectory(sync.stateDirectory()).newestSnapshot().orElseThrow(), savepoint);
        source.execute("UPDATE orders SET n = 1");
        sync.start(new StateDirectory(kept.resolve("state")), savepoint)
                .catchUp()
                .stop()
                .assertTargetEqualsSource();

        sync.start(new StateDirectory(kept.resolve("state")), savepoint)
                .assertRefuses(ErrorCode.POSITION_LOST, "has moved on");
    }

    @Test
    @Tag("long")
    void aTargetThatWasRolledBackOrReplacedIsRefused() {
        runAndStop();
        target.execute("CREATE TABLE yesterday AS TABLE penstock.progress");
        source.execute("UPDATE orders SET n = 1");
        sync.start().catchUp().stop();

        target.execute("UPDATE penstock.progress SET log_position = (SELECT log_position FROM yesterday)");
        sync.start().assertRefuses(ErrorCode.TARGET_DIVERGED, "behind the checkpoint");

        target.execute("UPDATE penstock.progress SET lineage = 'another'");
        sync.start().assertRefuses(ErrorCode.TARGET_DIVERGED, "another run");

        target.execute("DROP SCHEMA penstock CASCADE");
        sync.start().assertRefuses(ErrorCode.TARGET_DIVERGED, "no record of this pipeline's progress");
    }

    @Test
    void aWriterThatWasFencedWritesNothingMore() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp();

        target.execute("UPDATE penstock.progress SET epoch = epoch + 1");
        source.execute("UPDATE orders SET n = 1");

        sync.assertRefuses(ErrorCode.FENCED, sync.name());
        assertThat(target.value("SELECT n FROM orders")).isEqualTo("0");
    }

    @Test
    @Tag("long")
    void aSecondJobCannotTakeARunningOnesStateOrTarget(@TempDir Path elsewhere) {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp();

        assertThat(Cli.run("run", sync.file()).lastLine()).startsWith("ALREADY_RUNNING");
        assertThat(Cli.run("run", sync.file(), "--state-dir", elsewhere).lastLine())
                .startsWith("ALREADY_RUNNING");
        assertThat(Cli.runHere("remove", sync.file(), "--state-dir", elsewhere).lastLine())
                .startsWith("ALREADY_RUNNING");

        source.execute("UPDATE orders SET n = 1");
        sync.catchUp().assertTargetEqualsSource();
    }

    /** With a rival that has a copy of the state. It waits out the server's own timeout. */
    @Test
    @Tag("long")
    void aSecondReaderOfTheSlotFailsWithoutFencingTheFirst(@TempDir Path elsewhere) {
        runAndStop();
        Path copy = elsewhere.resolve("state");
        Commands.run(List.of("cp", "-R", sync.stateDirectory().toString(), copy.toString()), Wait.LIMIT);
        sync.withoutPeriodicCheckpoints().start().catchUp();

        assertThat(Cli.run("run", sync.file(), "--state-dir", copy).lastLine()).startsWith("ALREADY_RUNNING");

        source.execute("UPDATE orders SET n = 1");
        sync.catchUp().assertTargetEqualsSource();
    }

    /** The copy must not start while an older transaction can still commit unseen. */
    @Test
    void aPreparedTransactionHoldsTheStartUpAndIsNotLost() {
        createWithLargeValue("orders", "EU");
        source.execute("BEGIN; INSERT INTO orders VALUES (2, 'EU', 0, ''); PREPARE TRANSACTION 'slow'");
        try {
            sync.table("orders", "r = 'EU'").start().await("the obstacle is named", () -> sync.obstacle() != null);
            assertThat(sync.obstacle()).contains("'slow'");
            sync.crash().start();
        } finally {
            source.execute("COMMIT PREPARED 'slow'");
        }

        sync.catchUp().assertTargetEqualsSource();
    }

    @Test
    void nothingOfALargeTransactionThatRollsBackArrives() {
        source.execute(
                "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET logical_decoding_work_mem = 64', current_database()); END $$");
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp();

        source.execute("BEGIN; INSERT INTO orders SELECT n, 'EU', 0, '' FROM generate_series(2, 20000) AS n; ROLLBACK");

        sync.catchUp().assertTargetEqualsSource();
        assertThat(sync.progress().movedIn()).isZero();
    }

    /** The heap backend's savepoint has no tombstones, so its size shows what is left. */
    @Test
    void aTruncateFreesItsKeys() {
        source.execute(
                "CREATE TABLE orders AS SELECT n AS id FROM generate_series(1, 30000) AS n; ALTER TABLE orders ADD PRIMARY KEY (id)");
        sync.table("orders", "id > 0")
                .flink("state.backend.type", "hashmap")
                .start()
                .catchUp()
                .stop();
        long full = savepointBytes();

        source.execute("TRUNCATE orders; INSERT INTO orders VALUES (1)");
        sync.start().catchUp().stop();
        assertThat(savepointBytes()).isLessThan(full / 10);

        source.execute("DELETE FROM orders");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    void aVersionThatNeverMatchedIsNeverStored() {
        createWithLargeValue("orders", "US");
        source.execute("CREATE TABLE filler (id integer PRIMARY KEY)");
        sync.table("orders", "r = 'EU' OR big LIKE 'z%'")
                .wholeTable("filler")
                .start()
                .catchUp()
                .stop();
        target.execute("""
                CREATE TABLE stored (n integer);
                CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO stored VALUES (NEW.n); RETURN NEW; END';
                CREATE TRIGGER keep AFTER INSERT OR UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION keep();
                ALTER TABLE orders ENABLE ALWAYS TRIGGER keep
                """);

        source.execute("UPDATE orders SET n = 666");
        source.execute("INSERT INTO filler SELECT generate_series(1, 30000)");
        source.execute("UPDATE orders SET n = 1, r = 'EU'");

        sync.onTarget("allow-triggers", List.of("keep")).start().catchUp().assertTargetEqualsSource();
        assertThat(target.query("SELECT DISTINCT n FROM stored")).containsExactly("1");
    }

    /** The error is sorted by its code, and the message has the key but not the value. */
    @Test
    void aRowThatTheTargetRejectsStopsTheJobUntilTheTargetIsMended() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, s varchar(20))");
        sync.wholeTable("orders").start().catchUp();
        source.execute("INSERT INTO orders VALUES (1, '')");
        sync.catchUp();

        // This makes it varchar(5). ALTER TABLE would rewrite the table, which is then copied again with the source's
        // types.
        target.execute(
                "UPDATE pg_attribute SET atttypmod = 5 + 4 WHERE attrelid = 'orders'::regclass AND attname = 's'");
        source.execute("INSERT INTO orders VALUES (7, 'connection refused')");

        sync.assertRefuses(ErrorCode.TARGET_REJECTED, "the column s of the row (id)=(7)", "orders");
        assertThat(new StateDirectory(sync.stateDirectory()).lastError().orElseThrow())
                .startsWith("TARGET_REJECTED")
                .doesNotContain("refused");
        target.execute("ALTER TABLE orders ALTER s TYPE varchar(20)");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    @Test
    void aFilterThatFailsOnARowStopsTheJobUntilTheRowIsMended() {
        source.execute("CREATE TABLE orders (id integer PRIMARY KEY, r text)");
        sync.table("orders", "r::integer > 0").start().catchUp();

        source.execute("INSERT INTO orders VALUES (1, '1'), (7, 'secret'), (9, '0')");

        sync.assertRefuses(ErrorCode.FILTER_FAILED, "(id)=(7)", "orders");
        assertThat(new StateDirectory(sync.stateDirectory()).lastError().orElseThrow())
                .doesNotContain("secret");
        source.execute("UPDATE orders SET r = '2' WHERE id = 7");
        sync.start().catchUp().assertTargetEqualsSource();
    }

    private void runAndStop() {
        createWithLargeValue("orders", "EU");
        sync.table("orders", "r = 'EU'").start().catchUp().stop();
        Wait.until(
                "the slot is free",
                () -> source.number(
                                "SELECT count(*) FROM pg_replication_slots WHERE active AND database = current_database()")
                        == 0);
    }

    private long savepointBytes() {
        Path savepoint =
                new StateDirectory(sync.stateDirectory()).newestSnapshot().orElseThrow();
        return Stream.of(savepoint.toFile().listFiles()).mapToLong(File::length).sum();
    }

    private String slot() {
        return "penstock_" + sync.name().replace('-', '_');
    }
}
