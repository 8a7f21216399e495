package io.penstock.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.model.time.Deadline;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whoever can write to an unsigned backup can give a manifest any contents and a hash to match. */
class ManifestFuzzTest {
    private static final Path CHAIN = Cli.HOME.resolve("tests/src/test/resources/backups/format-1");
    private static final List<Object> VALUES = Arrays.asList(
            null,
            "",
            "x y",
            "../../outside.parquet",
            "/outside.parquet",
            -1,
            0,
            1L << 40,
            1.5,
            true,
            List.of(),
            List.of("x"),
            Map.of(),
            "@copy=x @stale=%",
            "a b c d @copy=x");

    @TempDir
    Path folder;

    @Test
    void anyFieldWithAnyValueIsAcceptedOrNamedAsDamage() {
        Random random = new Random(1);
        Deadline more = Deadline.after(Duration.ofSeconds(Long.getLong("penstock.fuzzSeconds", 0)));
        Path copy = Backups.copy(CHAIN, folder, 0, 1);
        String intact = Folders.read(Backups.manifestFile(copy, 1));
        int refused = 0;
        for (int done = 0; done < 300 || !more.hasPassed(); done++) {
            Folders.write(Backups.manifestFile(copy, 1), intact);
            Backups.edit(copy, 1, manifest -> spoil(manifest, random));

            Cli.Result result = Cli.runHere("backup", random.nextBoolean() ? "verify" : "list", copy, "--stack-trace");

            assertThat(result.exitCode() == 0 ? "" : result.lastLine())
                    .as(result::output)
                    .matches("|(BACKUP_DAMAGED|UNREADABLE_STATE): .*");
            refused += result.exitCode() == 0 ? 0 : 1;
        }
        assertThat(refused).isPositive();
    }

    @Test
    void aManifestCannotPointOutsideItsStore() throws IOException {
        Path copy = Backups.copy(CHAIN, folder.resolve("chain"), 0, 0);
        Files.move(
                copy.resolve(Backups.manifest(copy, 0).at("/files/0/path").asText()),
                folder.resolve("outside.parquet"));
        Backups.edit(copy, 0, manifest -> ((ObjectNode) manifest.at("/files/0")).put("path", "../outside.parquet"));

        assertThat(Cli.runHere("backup", "verify", copy).lastLine())
                .startsWith("BACKUP_DAMAGED: ")
                .contains("../outside.parquet");
    }

    private static void spoil(JsonNode parent, Random random) {
        List<String> names = new ArrayList<>();
        parent.fieldNames().forEachRemaining(names::add);
        int index = random.nextInt(parent.size());
        JsonNode child = parent.isArray() ? parent.get(index) : parent.get(names.get(index));
        JsonNode value = new ObjectMapper().valueToTree(VALUES.get(random.nextInt(VALUES.size())));
        if (!child.isEmpty() && random.nextInt(6) > 0) {
            spoil(child, random);
        } else if (parent instanceof ArrayNode array) {
            array.set(index, value);
        } else {
            ((ObjectNode) parent).set(names.get(index), value);
        }
    }
}
