package io.penstock.tests.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** One encrypted backup of a shop in which a DELETE goes wrong, and what the commands can tell and mend from it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class AnswersSuite {
    private static final List<String> TABLES = List.of("customers", "orders", "pairs");
    private static final String FILTER = "region <> 'SECRET'";

    private final Path folder = Folders.createTemporary("penstock-answers-");
    private final Path key = Folders.write(folder.resolve("backup.key"), "the key of this test's backup\n");
    private final List<TestDatabase> databases = new ArrayList<>();
    private TestDatabase source;
    private Sync sync;
    private Map<String, List<String>> beforeTheDelete;
    private String large;

    protected abstract Engine engine();

    /** Whether the source can be written to as a target, and has foreign keys. */
    protected boolean isWholeDatabase() {
        return true;
    }

    @BeforeAll
    void writeTheBackup() {
        source = own(engine().newSource());
        source.execute(
                "CREATE TABLE customers (id integer PRIMARY KEY, region varchar(8) NOT NULL, email varchar(40), boss integer)");
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, customer integer, total decimal(8, 2) DEFAULT 1, placed date, body text)");
        source.execute("CREATE TABLE pairs (id integer, side varchar(8), PRIMARY KEY (id, side))");
        source.execute("CREATE UNIQUE INDEX by_email ON customers (email)");
        if (isWholeDatabase()) {
            source.execute("ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (customer) REFERENCES customers (id)");
            source.execute("ALTER TABLE customers ADD CONSTRAINT chief FOREIGN KEY (boss) REFERENCES customers (id)");
        }
        source.execute(
                "INSERT INTO customers VALUES (9, 'SECRET', 'hidden@example.com', NULL), (3, 'EU', 'cy@example.com', NULL)");
        source.execute("INSERT INTO customers VALUES (1, 'EU', 'ada@example.com', 9), (2, 'EU', 'bo@example.com', 3)");
        source.execute(
                "INSERT INTO orders VALUES (1, 1, 10, '2026-01-01', %s), (2, 2, 20, '2026-01-02', 'b'), (3, 3, 30, NULL, 'c'), (4, 1, 40, NULL, 'd')"
                        .formatted(engine().largeText("a")));
        source.execute("INSERT INTO pairs VALUES (1, 'a'), (1, 'b,c'), (2, 'a')");
        large = source.value("SELECT body FROM orders WHERE id = 1");
        source.execute(engine().omitWhenUnchanged("orders", "body"));
        sync = new Sync(source, own(engine().newTarget()))
                .withoutTarget()
                .table("customers", FILTER)
                .wholeTable("orders")
                .wholeTable("pairs")
                .backup(Map.of("encryption-key-file", key.toString()))
                .flink("execution.checkpointing.interval", "200 ms")
                .start()
                .catchUp();
        source.execute("UPDATE orders SET total = 11 WHERE id = 1");
        // The next change is in the open window, and so in a checkpoint, when the job crashes.
        sync.catchUp().awaitCheckpoints(2).crash().start();
        source.execute("INSERT INTO orders VALUES (5, 2, 50, NULL, 'e')");
        beforeTheDelete = sync.snapshot();
        source.execute("DELETE FROM orders WHERE id <> 4");
        // The customers may be on another shard, whose stream could overtake this one.
        sync.catchUp();
        source.execute("DELETE FROM customers WHERE id = 2");
        source.execute("DELETE FROM customers WHERE id = 3");
        source.execute("UPDATE orders SET total = 41 WHERE id = 4");
        source.execute("DELETE FROM pairs WHERE side = 'b,c'");
        source.execute("CREATE INDEX by_day ON orders (placed)");
        source.execute("INSERT INTO pairs VALUES (3, 'a')");
        sync.catchUp().stop();
    }

    @AfterAll
    void release() {
        sync.close();
        databases.forEach(TestDatabase::release);
        Folders.delete(folder);
    }

    @Test
    void aRowsHistoryHasWholeRowsThoughTheLogLeftALargeValueOut() {
        List<JsonNode> changes = changes("--table", "orders", "--key", "1");

        assertThat(changes).extracting(change -> change.get("op").asText()).containsExactly("update", "delete");
        assertThat(Stream.of("/before/total", "/after/total", "/before/body", "/after/body")
                        .map(at -> changes.get(0).at(at).asText()))
                .containsExactly("10.00", "11.00", large, large);
        assertThat(changes.get(1).get("before")).isEqualTo(changes.get(0).get("after"));
        assertThat(changes.get(1).get("after").isNull()).isTrue();
    }

    @Test
    void changesAreChosenByOperationKeyAndTime() {
        List<JsonNode> deletes = changes("--table", "orders", "--op", "delete");
        Instant time = Instant.parse(deletes.get(0).get("time").asText());

        assertThat(deletes)
                .extracting(change -> change.at("/key/id").asText())
                .containsExactlyInAnyOrder("1", "2", "3", "5");
        assertThat(changes("--table", "orders", "--op", "insert"))
                .extracting(change -> change.at("/after/body").asText())
                .containsExactly("e");
        assertThat(changes("--table", "pairs", "--key", "1,b,c"))
                .hasSize(1)
                .isEqualTo(changes("--table", "pairs", "--key", "id=1, side=b,c"))
                .isEqualTo(changes("--table", "pairs", "--key", "{\"id\":\"1\",\"side\":\"b,c\"}"));
        assertThat(changes("--table", "orders", "--op", "delete", "--since", time, "--until", time))
                .contains(deletes.get(0));
        assertThat(changes("--table", "orders", "--op", "delete", "--until", time.minusMillis(1)))
                .isEmpty();
        assertThat(changes("--table", "orders", "--since", time.plusSeconds(3600)))
                .isEmpty();
        assertThat(keyed("backup", "changes", sync.backupPath(), "--table", "pairs", "--key", "1")
                        .lastLine())
                .contains("the key of", "is (id, side)");
    }

    @Test
    void anExportIsPlainParquetAsOfAnyCommit() {
        Path export = folder.resolve("new/export");
        succeed("backup", "export", sync.backupPath(), "--to", export, "--before-commit", theDelete());

        assertThat(export.toFile().list()).containsExactlyInAnyOrderElementsOf(TABLES);
        try (DuckDb duckDb = new DuckDb(export)) {
            List<String> files = List.of("orders/*.parquet");
            assertThat(duckDb.query("SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM $files)", files))
                    .containsExactly(
                            "id INTEGER", "customer INTEGER", "total DECIMAL(8,2)", "placed DATE", "body VARCHAR");
            assertThat(duckDb.query("SELECT concat_ws('|', id, total, placed, body) FROM $files ORDER BY id", files))
                    .containsExactly(
                            "1|11.00|2026-01-01|" + large,
                            "2|20.00|2026-01-02|b",
                            "3|30.00|c",
                            "4|40.00|d",
                            "5|50.00|e");
            assertThat(duckDb.query("SELECT id FROM $files ORDER BY id", List.of("customers/*.parquet")))
                    .containsExactly("1", "2", "3");
        }
        assertThat(keyed("backup", "export", sync.backupPath(), "--to", export).lastLine())
                .contains("is not an empty directory");
    }

    @Test
    void aFullRestoreHasTheStructureAndThenTakesTheMissingRows() {
        TestDatabase restored = own(engine().newTarget());
        Cli.Result restore = Cli.run(
                "restore", sync.backupPath(), "--encryption-key", key, "--target", restored.url(), "--create", "full");

        assertThat(restore.exitCode()).as(restore.output()).isZero();
        assertThat(String.join("\n", SchemaDump.of(restored)))
                .contains("by_email", "by_day", "DEFAULT")
                .doesNotContain("CONSTRAINT chief", "CONSTRAINT `chief`");
        if (isWholeDatabase()) {
            // One customer's boss did not pass the filter.
            assertThat(restore.output()).containsPattern("leave out the foreign key chief");
            assertThat(String.join("\n", SchemaDump.of(restored))).contains("buyer");
            assertThat(putBack(restored, "--tables", "orders").lastLine())
                    .startsWith("TARGET_REJECTED: ")
                    .contains("buyer", "Nothing was inserted");
        }
        assertThat(putBack(restored, "--where", "total > 0").lastLine())
                .startsWith("INVALID_FILTER: ")
                .contains("--tables");
        assertThat(putBack(restored, "--where", "id = 1; DELETE FROM orders").lastLine())
                .contains("without a semicolon");
        assertThat(putBack(restored, "--dry-run").lastLine()).isEqualTo("Would insert 7 rows. No row was changed.");
        assertThat(restored.query("SELECT id FROM orders")).containsExactly("4");

        assertThat(putBack(restored, "--tables", "orders", "--where", "orders.customer = 1 -- only hers")
                        .lastLine())
                .isEqualTo("Inserted 1 row.");
        assertThat(putBack(restored).lastLine()).isEqualTo("Inserted 6 rows.");
        assertThat(putBack(restored).lastLine()).startsWith("No row is missing");
        assertPutBack(restored);
    }

    @Test
    void theListingEndsWithACommandThatUndoesTheDeleteAtTheSource() {
        String printed = succeed("backup", "changes", sync.backupPath(), "--table", "orders", "--op", "delete")
                .lastLine();
        List<String> words = Pattern.compile("'([^']*)'|\\S+")
                .matcher(printed.replaceFirst(".*`(.*)`.*", "$1"))
                .results()
                .map(word -> word.group(word.group(1) == null ? 0 : 1))
                .toList();
        assertThat(words)
                .startsWith("penstock", "restore")
                .endsWith("--target", "URL")
                .contains(theDelete());

        Cli.Result undone = putBack(source, "--tables", "customers");
        if (!isWholeDatabase()) {
            assertThat(undone.lastLine()).contains("can only be a source");
            return;
        }
        assertThat(undone.lastLine()).isEqualTo("Inserted 2 rows.");
        assertThat(Cli.runHere(words.stream()
                                .skip(1)
                                .map(word -> word.equals("URL") ? source.url() : word)
                                .toArray())
                        .lastLine())
                .isEqualTo("Inserted 4 rows.");
        assertThat(putBack(source).lastLine()).isEqualTo("Inserted 1 row.");
        assertPutBack(source);
    }

    @Test
    void nothingInTheStoreOrItsNamesShowsARowATableOrTheFilter() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(sync.backupPath()))) {
            assertThat(files.filter(Files::isRegularFile)).hasSizeGreaterThan(8).allSatisfy(file -> {
                assertThat(file.getFileName().toString()).doesNotContain(TABLES);
                assertThat(Files.readString(file, ISO_8859_1))
                        .startsWith("PNSTKENC")
                        .doesNotContain("SECRET", "example.com", "orders", "PAR1");
            });
        }
    }

    @Test
    void everyReaderTellsAMissingOrWrongKeyFromDamage() throws IOException {
        Path wrong = Folders.write(folder.resolve("wrong.key"), "another key altogether");
        String path = sync.backupPath();
        for (List<Object> command : List.<List<Object>>of(
                List.of("backup", "list", path),
                List.of("backup", "verify", path),
                List.of("backup", "compact", path),
                List.of("backup", "prune", path),
                List.of("backup", "changes", path, "--table", "orders"),
                List.of("backup", "export", path, "--to", folder.resolve("never")),
                List.of("restore", path, "--target", databases.get(1).url()))) {
            assertThat(Cli.runHere(command.toArray()).lastLine())
                    .startsWith("BAD_KEY: ")
                    .contains("it is encrypted. Give its key");
            assertThat(Cli.runHere(Stream.concat(command.stream(), Stream.of("--encryption-key", wrong))
                                    .toArray())
                            .lastLine())
                    .startsWith("BAD_KEY: ")
                    .contains("another key");
        }

        Path copy = folder.resolve("damaged");
        Folders.copy(Path.of(path), copy);
        succeed("backup", "compact", copy);
        succeed("backup", "prune", copy);
        assertThat(succeed("backup", "verify", copy).output()).contains("The backup is whole");
        Path manifest = Backups.manifestFile(
                copy,
                Backups.succeed("list", copy, "--encryption-key", key)
                        .at("/windows/0/window")
                        .asLong());
        byte[] bytes = Files.readAllBytes(manifest);
        bytes[bytes.length / 2] ^= 1;
        Files.write(manifest, bytes);
        assertThat(keyed("backup", "verify", copy).lastLine())
                .startsWith("BACKUP_DAMAGED: ")
                .contains("has been changed");
    }

    @Test
    void aTimeInTheOpenWindowIsAnsweredWithHowToCloseIt() {
        assertThat(keyed(
                                "backup",
                                "export",
                                sync.backupPath(),
                                "--to",
                                folder.resolve("later"),
                                "--to-time",
                                Instant.now().plusSeconds(60))
                        .lastLine())
                .startsWith("NO_RESTORE_POINT: ")
                .contains("penstock savepoint");
        assertThat(keyed(
                                "backup",
                                "export",
                                sync.backupPath(),
                                "--to",
                                folder.resolve("later"),
                                "--before-commit",
                                "1.999")
                        .lastLine())
                .startsWith("NO_RESTORE_POINT: ")
                .contains("has only");
    }

    /** The rows that were changed or added after the delete are as they were made. */
    private void assertPutBack(TestDatabase database) {
        assertThat(database.rows("customers", "*", FILTER)).isEqualTo(beforeTheDelete.get("customers"));
        assertThat(database.rows("orders", "*", "id <> 4")).hasSize(4).isSubsetOf(beforeTheDelete.get("orders"));
        assertThat(database.value("SELECT total FROM orders WHERE id = 4")).isEqualTo("41.00");
        assertThat(database.rows("pairs", "*", "1 = 1")).hasSize(4).containsAll(beforeTheDelete.get("pairs"));
    }

    private Cli.Result putBack(TestDatabase target, Object... options) {
        return keyed(Stream.concat(
                        Stream.of(
                                "restore",
                                sync.backupPath(),
                                "--target",
                                target.url(),
                                "--missing-only",
                                "--before-commit",
                                theDelete()),
                        Stream.of(options))
                .toArray());
    }

    private String theDelete() {
        return changes("--table", "orders", "--op", "delete")
                .get(0)
                .get("commit")
                .asText();
    }

    private List<JsonNode> changes(Object... options) {
        return Backups.each(Backups.succeed(Stream.concat(
                                Stream.of("changes", sync.backupPath(), "--encryption-key", key), Stream.of(options))
                        .toArray()))
                .toList();
    }

    private Cli.Result succeed(Object... arguments) {
        Cli.Result result = keyed(arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result;
    }

    private Cli.Result keyed(Object... arguments) {
        return Cli.runHere(Stream.concat(Stream.of(arguments), Stream.of("--encryption-key", key))
                .toArray());
    }

    private TestDatabase own(TestDatabase database) {
        databases.add(database);
        return database;
    }
}
