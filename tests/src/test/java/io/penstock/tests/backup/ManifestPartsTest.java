package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Link;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.store.StoreLocation;
import io.penstock.backup.write.WindowStarts;
import io.penstock.backup.write.WindowWriter;
import io.penstock.job.engines.Engines;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.PortableType;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A chain of 2,000 tables, written without a server. */
class ManifestPartsTest {
    private static final int TABLES = 2000;

    @TempDir
    Path folder;

    private Backup backup;
    private Link tip;

    @BeforeEach
    void writeThreeWindows() {
        BackupAccess access = Engines.backup(StoreLocation.parse(folder.toString(), folder), null, null);
        backup = access.open();
        Manifest.Origin origin = new Manifest.Origin(
                "shop", "one run", "postgres", access.engines().get("postgres"));
        publish(WindowStarts.first(origin, end(0), scope(-1), List.of()));
        publish(WindowStarts.after(
                tip, tip.manifest().definition(), tip.manifest().tables()));
        Scope altered = scope(1234);
        publish(WindowStarts.after(
                tip,
                ScopeDefinition.of(altered).text(),
                altered.tables().stream().map(StoredTable::of).toList()));
    }

    @AfterEach
    void close() {
        backup.close();
    }

    @Test
    void aWindowCostsWhatHasChanged() throws IOException {
        assertThat(bytesOf(0)).isGreaterThan(800_000);
        assertThat(bytesOf(1)).isLessThan(16_000);
        assertThat(bytesOf(2)).isLessThan(bytesOf(0) / 8);
        assertThat(Backups.succeed("list", folder).get("tables")).hasSize(TABLES);
        assertThat(backup.window(2)).isEqualTo(tip);
    }

    @Test
    void aPartThatIsMissingOrChangedIsDamage() throws IOException {
        Path part =
                folder.resolve(Backups.manifest(folder, 2).at("/parts/tables/3").asText());
        Files.writeString(part, Files.readString(part).replaceFirst("integer", "bigint"));
        assertThat(Cli.runHere("backup", "verify", folder).lastLine())
                .contains(part.getFileName() + " does not have the hash");

        Files.delete(part);
        assertThat(Cli.runHere("backup", "verify", folder).lastLine()).contains(part.getFileName() + " is missing");
    }

    @Test
    void pruningKeepsTheOldPartsThatAreStillListedAndNoOthers() {
        Backups.succeed("compact", folder);
        Backups.succeed("prune", folder);

        assertThat(backup.store().list("data/0000000000")).isNotEmpty().isSubsetOf(tip.parts());
        assertThat(Backups.succeed("verify", folder).get("rows").asLong()).isEqualTo(3);
    }

    private void publish(Manifest start) {
        try (WindowWriter window = new WindowWriter(backup, start)) {
            long number = start.window() + 1;
            window.addChange(start.tables().get(0).plan(), Operation.INSERT, new Row(new byte[][] {
                Row.cellOf("" + number), Row.NULL
            }));
            window.addCommit(end(number).position(), number, 1, true, false);
            tip = window.publish(end(number), number, number).orElseThrow();
        }
    }

    private long bytesOf(long window) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("data/%010d".formatted(window)))) {
            return files.mapToLong(file -> file.toFile().length()).sum()
                    + Files.size(Backups.manifestFile(folder, window));
        }
    }

    private static Manifest.End end(long number) {
        return new Manifest.End("0/" + number, "0/0", true, "");
    }

    /** The table of that number has another name for a column. */
    private static Scope scope(int altered) {
        return new Scope(
                "shop",
                IntStream.range(0, TABLES)
                        .mapToObj(number -> new StoredTable(
                                        "public.t" + number,
                                        "public",
                                        "t" + number,
                                        "postgres",
                                        null,
                                        null,
                                        List.of("id"),
                                        List.of(column("id"), column(number == altered ? "other" : "n")),
                                        null,
                                        null)
                                .plan())
                        .toList());
    }

    private static StoredTable.StoredColumn column(String name) {
        return new StoredTable.StoredColumn(
                name, "integer", null, PortableType.Family.INTEGER, 32, 0, true, false, null, List.of());
    }
}
