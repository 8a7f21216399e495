package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.Backup;
import io.penstock.backup.EncryptionKey;
import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups outlive the code that wrote them. Those in this test's resources must open, whole, in every later release. */
class StoredBackupTest {
    private static final Path FORMAT_1 = Cli.HOME.resolve("tests/src/test/resources/backups/format-1");

    private static final Path FORMAT_2 = FORMAT_1.resolveSibling("format-2");

    @TempDir
    Path folder;

    @Test
    void aChainOfFormatOneRestores() {
        TestDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());

        assertThat(Backups.succeed("verify", FORMAT_1, "--public-key", FORMAT_1.resolve("public-key.pem"))
                        .get("changes")
                        .asLong())
                .isEqualTo(7);
        new Restore(FORMAT_1, restored).run();

        assertThat(restored.rows(
                        "orders",
                        "id, r, amount, ratio, placed, seen, tag, bytes, doc, mood, length(big), note",
                        "true"))
                .containsExactly(
                        "(1,EU,NaN,-Infinity,infinity,\"2026-03-01 14:30:00.25+00\",00000000-0000-0000-0000-000000000001,\"\\\\x00ff\",\"{\"\"a\"\": 1}\",calm,10000,noted)",
                        "(2,EU,0.00,1e+20,\"0044-03-15 BC\",,,\"\\\\x\",null,,0,)",
                        "(5,EU,-12.50,0.1,2026-03-01,,,,,,,é)");
        assertThat(restored.rows("items", "*", "true")).containsExactly("(2,f)");
        restored.release();
    }

    @Test
    void aChainWithAnAbridgedWindowRestores() {
        TestDatabase restored = PostgresDatabase.target(Servers.sharedPostgres());

        assertThat(Backups.manifest(FORMAT_2, Backups.newestWindow(FORMAT_2) - 1)
                        .get("format")
                        .asInt())
                .isEqualTo(2);
        new Restore(FORMAT_2, restored).run();

        assertThat(restored.rows("nodes", "id, n", "true")).containsExactly("(1,0)", "(2,0)", "(3,1)", "(5,0)");
        restored.release();
    }

    /** It is encrypted, and its structure is in a part. */
    @Test
    void aChainOfFormatFourFromPostgresOpensWithItsStructure() {
        Path key = Folders.write(folder.resolve("key"), "the key of a stored fixture");

        assertThat(Backups.succeed("verify", FORMAT_1.resolveSibling("format-4-postgres"), "--encryption-key", key)
                        .get("rows")
                        .asLong())
                .isEqualTo(14);
        assertThat(featuresIn("format-4-postgres", EncryptionKey.inFile(key)))
                .contains("the index customers_by_name", "the sequence for id", "the view reports.names");
    }

    @Test
    void aChainOfFormatFourFromMysqlOpensWithItsStructure() {
        assertThat(Backups.succeed("verify", FORMAT_1.resolveSibling("format-4-mysql"))
                        .get("rows")
                        .asLong())
                .isEqualTo(7);
        assertThat(featuresIn("format-4-mysql", null)).contains("the partitioning", "the trigger first");
    }

    /** Their labels, once every one of them has been read. */
    private static List<String> featuresIn(String fixture, EncryptionKey key) {
        try (Backup backup = Engines.backup(StoreLocation.parse(fixture, FORMAT_1.getParent()), null, null)
                .encryptedBy(key)
                .open()) {
            return backup.window(0).structure().stream()
                    .flatMap(table -> table.features().stream())
                    .map(feature -> Engines.FEATURES.read(feature).label())
                    .toList();
        }
    }

    @Test
    void aNewerFormatIsRefused() {
        Path copy = Backups.copy(FORMAT_1, folder, 0, 0);
        Backups.edit(copy, 0, manifest -> manifest.put("format", 5).remove("files"));

        assertThat(Cli.runHere("backup", "verify", copy).lastLine())
                .startsWith("UNREADABLE_STATE: ")
                .contains("format 5");
    }
}
