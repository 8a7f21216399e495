package io.penstock.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.store.Store;
import io.penstock.model.codec.Digest;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * Keeps a manifest's long lists in objects of their own, which the next manifests name again for as long as their contents stay the same. Where a list is cut
 * depends only on the entries there, so a change to one table makes one new part.
 */
final class ManifestParts {
    static final String STRUCTURE = "structure";

    private static final String PARTS = "parts";
    private static final String DEFINITION = "definition";
    private static final List<String> FIELDS = List.of(DEFINITION, "tables", STRUCTURE);
    private static final int MAX_INLINE_BYTES = 16 * 1024;

    /** The structure seldom changes, and nobody looks for it in a manifest. */
    private static final int MAX_INLINE_STRUCTURE_BYTES = 512;

    private static final int USUAL_ENTRIES_PER_PART = 64;
    private static final int FULL_PART_BYTES = 1 << 20;
    private static final int MAX_PART_BYTES = 64 << 20;

    private final Store store;

    // The parts of the manifest that was read or written last, since its neighbours have nearly the same.
    private volatile Map<String, ArrayNode> recent = Map.of();

    ManifestParts(Store store) {
        this.store = store;
    }

    /**
     * Stores the long fields, and leaves the names of their parts in their place. Returns those.
     *
     * @param parents the parts of the manifest's parent. No others are sure to outlast a pruning
     */
    Set<String> takeOut(ObjectNode stored, Manifest manifest, Set<String> parents) {
        Map<String, String> byHash =
                parents.stream().collect(Collectors.toMap(ObjectNames::hashOfPart, path -> path, (one, other) -> one));
        Map<String, ArrayNode> used = new HashMap<>();
        for (String field : FIELDS) {
            if (Json.write(stored.get(field)).length
                    > (field.equals(STRUCTURE) ? MAX_INLINE_STRUCTURE_BYTES : MAX_INLINE_BYTES)) {
                ArrayNode paths = stored.withObjectProperty(PARTS).putArray(field);
                for (ArrayNode part : cut(entriesOf(stored.remove(field)))) {
                    byte[] bytes = Json.write(part);
                    String path = byHash.computeIfAbsent(
                            hash(manifest.origin().lineage(), bytes), hash -> create(manifest, hash, bytes));
                    paths.add(path);
                    used.put(path, part);
                }
            }
        }
        recent = used;
        return Set.copyOf(used.keySet());
    }

    /** Reverses {@link #takeOut}. Each part is checked against the hash in its name. */
    Set<String> putBack(ObjectNode stored, String key) {
        String lineage = stored.path("origin").path("lineage").asText();
        Map<String, ArrayNode> used = new HashMap<>();
        for (String field : FIELDS) {
            JsonNode paths = stored.path(PARTS).path(field);
            if (paths.isArray()) {
                ArrayNode entries = stored.arrayNode();
                for (JsonNode path : paths) {
                    if (!ObjectNames.isPart(path.asText())) {
                        throw new Damage(key, "lists a part that cannot be one of its files");
                    }
                    entries.addAll(used.computeIfAbsent(
                            path.asText(),
                            name -> Objects.requireNonNullElseGet(recent.get(name), () -> read(name, lineage))));
                }
                if (field.equals(DEFINITION)) {
                    stored.put(
                            field, entries.valueStream().map(JsonNode::asText).collect(Collectors.joining("\n")));
                } else {
                    stored.set(field, entries);
                }
            }
        }
        recent = used;
        return Set.copyOf(used.keySet());
    }

    /** The definition is text, with a line for each table. */
    private static JsonNode entriesOf(JsonNode field) {
        return field.isTextual() ? Json.tree(List.of(field.asText().split("\n", -1))) : field;
    }

    private static List<ArrayNode> cut(JsonNode entries) {
        List<ArrayNode> parts = new ArrayList<>();
        long bytes = FULL_PART_BYTES;
        for (JsonNode entry : entries) {
            byte[] text = Json.write(entry);
            CRC32 crc = new CRC32();
            crc.update(text);
            if (bytes >= FULL_PART_BYTES || crc.getValue() % USUAL_ENTRIES_PER_PART == 0) {
                parts.add(JsonNodeFactory.instance.arrayNode());
                bytes = 0;
            }
            parts.get(parts.size() - 1).add(entry);
            bytes += text.length;
        }
        return parts;
    }

    /** An earlier try at the same window may have stored the part. */
    private String create(Manifest manifest, String hash, byte[] bytes) {
        String path = ObjectNames.Owner.of(manifest).part(hash);
        if (!store.create(path, bytes)) {
            read(path, manifest.origin().lineage());
        }
        return path;
    }

    private ArrayNode read(String path, String lineage) {
        byte[] bytes = store.read(path, MAX_PART_BYTES).orElseThrow(() -> new Damage(path, "is missing"));
        if (!hash(lineage, bytes).equals(ObjectNames.hashOfPart(path))) {
            throw new Damage(path, "does not have the hash that its manifest lists");
        }
        try {
            return Json.read(bytes, ArrayNode.class);
        } catch (IOException e) {
            throw new Damage(path, "is not a list");
        }
    }

    /** The hash covers the lineage, so that the name of an encrypted part confirms no guess at its contents. */
    private static String hash(String lineage, byte[] bytes) {
        MessageDigest sha256 = Digest.newSha256();
        sha256.update(lineage.getBytes(UTF_8));
        return HexFormat.of().formatHex(sha256.digest(bytes));
    }
}
