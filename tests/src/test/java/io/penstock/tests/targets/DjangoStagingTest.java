package io.penstock.tests.targets;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.masks.Markers;
import io.penstock.tests.servers.Django;
import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.SchemaDump;
import io.penstock.tests.support.TableContents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Django project runs on a masked hundredth of its data, which the file in docs/staging.md makes. */
@Tag("long")
class DjangoStagingTest extends TargetFixture {
    @TempDir
    private Path folder;

    @Test
    void theProjectRunsOnAMaskedHundredthAndARefreshUndoesItsWork() throws IOException {
        between(PostgresDatabase.source(Servers.sharedPostgres()), PostgresDatabase.target(Servers.sharedPostgres()));
        Django.TRACKER.run(source, "install_many");
        Path file = Files.writeString(
                folder.resolve("staging.yaml"),
                Files.readString(Cli.HOME.resolve("docs/staging.md")).split("```(yaml)?\n", -1)[1]);

        copy(file);

        assertThat(target.number("SELECT count(*) FROM tenants") * 100)
                .isEqualTo(source.number("SELECT count(*) FROM tenants"));
        assertThat(SchemaDump.difference(source, target)).isEmpty();
        Map<String, TableContents> copied = new TreeMap<>();
        target.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
                .forEach(table -> copied.put(table, TableContents.of(target, table)));
        assertThat(copied.toString()).contains("@example.com").doesNotContain(Markers.PLANTED);
        Django.TRACKER.run(target, "work_masked");

        copy(file, "--replace");

        TableContents.assertHeldBy(target, copied);
    }

    private void copy(Path file, Object... options) {
        try (Cli copy = Cli.start(
                Map.of(
                        "PRODUCTION_URL",
                        source.url(),
                        "STAGING_URL",
                        target.url(),
                        "MASK_KEY",
                        "a key for the tests alone"),
                Stream.concat(Stream.of("copy", file), Stream.of(options)).toArray())) {
            assertThat(copy.awaitExit().exitCode()).as(copy::output).isZero();
        }
    }
}
