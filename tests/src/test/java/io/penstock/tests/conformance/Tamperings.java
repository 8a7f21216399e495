package io.penstock.tests.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Backups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Ways to spoil a data window of a backup in a folder. Each returns the name that the refusal must give. */
final class Tamperings {
    interface Tampering {
        String apply(Tamperings window) throws IOException;
    }

    private final Path backup;
    private final long window;
    private final String name;

    Tamperings(Path backup, long window) {
        this.backup = backup;
        this.window = window;
        this.name = backup.relativize(Backups.manifestFile(backup, window)).toString();
    }

    /** The window must have three files of changes to orders, and one each to its twins. */
    static Map<String, Tampering> all() {
        Map<String, Tampering> all = new LinkedHashMap<>();
        all.put("every file deleted and unlisted", Tamperings::empty);
        all.put("emptied, with an anchor moved to the end", each -> {
            each.empty();
            return each.moveAnchors();
        });
        all.put("an anchor moved to the end", Tamperings::moveAnchors);
        all.put("emptied, with the flag flipped", each -> {
            each.empty();
            return each.flipFlag();
        });
        all.put("a flipped flag", Tamperings::flipFlag);
        all.put(
                "the changes unlisted",
                each -> each.unlist(file -> file.get("kind").asText().equals("changes")));
        for (int index = 0; index < 3; index++) {
            int place = index;
            String which = List.of("first", "middle", "last").get(place);
            all.put(
                    "the %s file deleted".formatted(which),
                    each -> each.delete(each.changes("orders").get(place)));
            all.put("the %s file unlisted".formatted(which), each -> {
                String path = each.changes("orders").get(place);
                return each.unlist(file -> file.get("path").asText().equals(path));
            });
        }
        all.put(
                "a flipped byte in a file",
                each -> each.flipByte(each.changes("orders").get(1)));
        all.put("a flipped byte in the manifest", each -> each.flipByte(each.name));
        all.put("two tables' files swapped", Tamperings::swapFiles);
        all.put("two tables' files swapped in the manifest", Tamperings::swapTables);
        all.put(
                "a file outside the backup",
                each -> each.edit(
                        manifest -> ((ObjectNode) manifest.get("files").get(0)).put("path", "../other.parquet")));
        all.put("a file that has its hash, and is no Parquet", Tamperings::garble);
        all.put("a stripped signature", each -> {
            Backups.stripSignature(each.backup, each.window);
            return each.name;
        });
        return all;
    }

    /** With totals to match. */
    String empty() {
        Backups.each(Backups.manifest(backup, window).get("files"))
                .forEach(file -> Folders.delete(backup.resolve(file.get("path").asText())));
        return edit(manifest -> {
            manifest.putArray("files");
            ((ObjectNode) manifest.get("totals")).put("changes", 0).put("transactions", 0);
        });
    }

    private String moveAnchors() {
        return edit(manifest -> ((ObjectNode) manifest.get("schemas").get(0))
                .put("cause", "ddl")
                .set("anchor", manifest.at("/end/position")));
    }

    private String flipFlag() {
        String flag = "cdcPositionCommitsAfterRows";
        return edit(manifest -> ((ObjectNode) manifest.at("/origin/capabilities"))
                .put(flag, !manifest.at("/origin/capabilities/" + flag).asBoolean()));
    }

    private String unlist(Predicate<JsonNode> unwanted) {
        return edit(manifest -> {
            List<JsonNode> kept = Backups.each(manifest.get("files"))
                    .filter(unwanted.negate())
                    .toList();
            ((ArrayNode) manifest.get("files")).removeAll().addAll(kept);
        });
    }

    private String delete(String path) throws IOException {
        Files.delete(backup.resolve(path));
        return path;
    }

    private String flipByte(String path) throws IOException {
        byte[] bytes = Files.readAllBytes(backup.resolve(path));
        bytes[bytes.length / 2] ^= 1;
        Files.write(backup.resolve(path), bytes);
        return path;
    }

    private String swapFiles() throws IOException {
        Path left = backup.resolve(changes("left_twin").get(0));
        Path right = backup.resolve(changes("right_twin").get(0));
        byte[] bytes = Files.readAllBytes(left);
        Files.write(left, Files.readAllBytes(right));
        Files.write(right, bytes);
        return changes("left_twin").get(0);
    }

    private String swapTables() {
        String path = changes("left_twin").get(0);
        edit(manifest -> manifest.get("files").forEach(file -> {
            String table = file.get("table").asText();
            ((ObjectNode) file)
                    .put(
                            "table",
                            table.contains("left") ? table.replace("left", "right") : table.replace("right", "left"));
        }));
        return path;
    }

    private String garble() throws IOException {
        String path = changes("orders").get(0);
        byte[] bytes = "PAR1 and no more PAR1".getBytes(UTF_8);
        Files.write(backup.resolve(path), bytes);
        edit(manifest -> Backups.each(manifest.get("files"))
                .filter(file -> file.get("path").asText().equals(path))
                .forEach(file -> ((ObjectNode) file).put("bytes", bytes.length).put("sha256", Backups.sha256(bytes))));
        return path;
    }

    private List<String> changes(String table) {
        return Backups.files(Backups.manifest(backup, window), "changes", table);
    }

    private String edit(Consumer<ObjectNode> change) {
        Backups.edit(backup, window, change);
        return name;
    }
}
