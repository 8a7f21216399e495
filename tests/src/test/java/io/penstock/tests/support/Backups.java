package io.penstock.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.tests.servers.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Looks at backups, and tampers with them, by the manual's description and not with the product's classes. */
public final class Backups {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Backups() {}

    /** Runs {@code penstock backup} with {@code --json}, and returns its report. */
    public static JsonNode succeed(Object... arguments) {
        Cli.Result result = Cli.runHere(Stream.of(Stream.of("backup"), Stream.of(arguments), Stream.of("--json"))
                .flatMap(part -> part)
                .toArray());
        assertThat(result.exitCode()).as(result.output()).isZero();
        return parse(result.output());
    }

    /** As {@code backup list} gives them; none while the copy runs. */
    public static List<JsonNode> windows(Object backup) {
        Cli.Result result = Cli.runHere("backup", "list", backup, "--json");
        if (result.output().matches("(?s)(NO_RESTORE_POINT|UNKNOWN_BACKUP).*")) {
            return List.of();
        }
        assertThat(result.exitCode()).as(result.output()).isZero();
        return each(parse(result.output()).get("windows")).toList();
    }

    public static long newestWindow(Object backup) {
        return windows(backup).stream()
                .mapToLong(window -> window.get("window").asLong())
                .max()
                .orElseThrow();
    }

    public static long windowOf(Object backup, String savepoint) {
        String name = Path.of(savepoint).getFileName().toString();
        return windows(backup).stream()
                .filter(window -> each(window.get("savepoints"))
                        .anyMatch(label -> label.asText().equals(name)))
                .findFirst()
                .orElseThrow()
                .get("window")
                .asLong();
    }

    public static Path manifestFile(Object backup, long window) {
        return Path.of(backup.toString(), "manifests", "%010d.json".formatted(window));
    }

    public static ObjectNode manifest(Object backup, long window) {
        return (ObjectNode) parse(lines(manifestFile(backup, window)).get(0));
    }

    public static JsonNode newestCompaction(Object backup) {
        return parse(lines(Path.of(backup.toString(), "compactions", "%010d.json".formatted(newestWindow(backup))))
                .get(0));
    }

    /** The paths of a manifest's files of one kind, for a table in any schema; an empty name stands for all. */
    public static List<String> files(JsonNode manifest, String kind, String table) {
        return each(manifest.get("files"))
                .filter(file -> file.get("kind").asText().equals(kind)
                        && (table.isEmpty() || ("." + file.get("table").asText()).endsWith("." + table)))
                .map(file -> file.get("path").asText())
                .toList();
    }

    public static Stream<JsonNode> each(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }

    /** Gives the manifest a hash to match, as anyone can. It keeps its old signature. */
    public static void edit(Path backup, long window, Consumer<ObjectNode> change) {
        ObjectNode manifest = manifest(backup, window);
        change.accept(manifest);
        ObjectNode seal = (ObjectNode) parse(lines(manifestFile(backup, window)).get(1));
        seal.put("sha256", sha256(manifest.toString().getBytes(UTF_8)));
        Folders.write(manifestFile(backup, window), manifest + "\n" + seal + "\n");
    }

    public static void stripSignature(Path backup, long window) {
        List<String> lines = lines(manifestFile(backup, window));
        Folders.write(
                manifestFile(backup, window),
                lines.get(0) + "\n" + ((ObjectNode) parse(lines.get(1))).putNull("ed25519") + "\n");
    }

    /** Copies the windows from the first to the last, the manifests after their files. */
    public static Path copy(Object backup, Path to, long first, long last) {
        try {
            for (long window = first; window <= last; window++) {
                for (String path : pathsIn(manifest(backup, window))) {
                    Path copy = to.resolve(path);
                    Files.createDirectories(copy.getParent());
                    if (Files.exists(Path.of(backup.toString(), path))
                            && !(path.endsWith(".json") && Files.exists(copy))) {
                        Files.copy(Path.of(backup.toString(), path), copy);
                    }
                }
                Files.createDirectories(manifestFile(to, window).getParent());
                Files.move(Files.copy(manifestFile(backup, window), to.resolve("arriving")), manifestFile(to, window));
            }
            return to;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Its files, and its parts. */
    private static List<String> pathsIn(JsonNode manifest) {
        return Stream.concat(
                        each(manifest.get("files")).map(file -> file.get("path")),
                        each(manifest.path("parts")).flatMap(Backups::each))
                .map(JsonNode::asText)
                .toList();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
