package io.penstock.job.pipeline;

import io.penstock.model.access.Password;
import io.penstock.model.error.Findings;
import io.penstock.model.error.Spelling;
import io.penstock.model.mask.JsonPath;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.MaskRequest;
import io.penstock.model.table.TableRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@code masking}, and an entry's {@code mask}. */
final class MaskBlocks {
    private static final List<String> KEYS = List.of("key", "key-file", "key-command");
    private static final String CONSTANT = Mask.Kind.CONSTANT.label();
    private static final List<Mask.Kind> WORDS = List.copyOf(EnumSet.range(Mask.Kind.HASH, Mask.Kind.KEEP));

    private MaskBlocks() {}

    /** A key's file is looked for in the given directory. */
    static Password key(Entry block, Path directory) {
        return SecretKeys.read(block.entries(KEYS), "key", "MASK_KEY", directory)
                .orElseThrow(
                        () -> block.error(
                                "masking needs one of key, key-file and key-command. Give just one, as in `key: \"${MASK_KEY}\"`."));
    }

    static MaskRequest columns(@Nullable Entry block) {
        if (block == null) {
            return MaskRequest.NONE;
        } else if (!block.isMap() || block.entries().isEmpty()) {
            throw block.error("mask needs each column with its mask, as in `mask: {email: email, phone: scramble}`.");
        }
        Findings mistakes = new Findings();
        Map<String, Mask> masks = new LinkedHashMap<>();
        block.entries().forEach((column, mask) -> mistakes.attempt(() -> masks.put(column, ofColumn(mask))));
        mistakes.throwAllProblems();
        return new MaskRequest(masks, null, "");
    }

    /** Gives the key to every entry, if any of them has a mask. */
    static List<TableRequest> withKey(List<TableRequest> tables, @Nullable Password key) {
        return !hasMasks(tables)
                ? tables
                : tables.stream()
                        .map(table -> table.with(new MaskRequest(table.masks().columns(), key, "")))
                        .toList();
    }

    static boolean hasMasks(List<TableRequest> tables) {
        return tables.stream().anyMatch(table -> !table.masks().columns().isEmpty());
    }

    private static Mask ofColumn(Entry entry) {
        if (!entry.isMap() || entry.entries().isEmpty() || entry.entries().containsKey(CONSTANT)) {
            return ofValue(entry);
        }
        List<Mask.AtPath> paths = new ArrayList<>();
        for (Entry at : entry.entries().values()) {
            JsonPath path = JsonPath.parse(at.key())
                    .orElseThrow(() -> at.error(
                            "%s is neither `constant` nor a JSON path, such as $.address.city, $.phones[*] or $.\"first name\"."
                                    .formatted(at.key())));
            paths.add(new Mask.AtPath(path, ofValue(at)));
        }
        return new Mask(Mask.Kind.PATHS, "", paths);
    }

    private static Mask ofValue(Entry entry) {
        if (entry.isMap() && entry.entries().keySet().equals(Set.of(CONSTANT))) {
            return Mask.constant(entry.required(CONSTANT).text());
        }
        String word = entry.isText() ? entry.text() : "";
        List<String> labels = WORDS.stream().map(Mask.Kind::label).toList();
        if (!labels.contains(word)) {
            throw entry.error("the mask of %s must be one of %s, or {constant: VALUE}.%s"
                    .formatted(
                            entry.key(),
                            String.join(", ", labels),
                            word.isEmpty() ? "" : Spelling.suggest(word, labels)));
        }
        return Mask.of(WORDS.get(labels.indexOf(word)));
    }
}
