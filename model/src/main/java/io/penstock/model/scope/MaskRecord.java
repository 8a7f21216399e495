package io.penstock.model.scope;

import io.penstock.model.mask.Mask;
import io.penstock.model.mask.MaskMemory;
import io.penstock.model.mask.TableMasks;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TableRecord} has of the masks of a table in a masked scope.
 *
 * @param digest as {@link TableMasks#digestOf} gives it
 */
public record MaskRecord(String digest, MaskMemory memory) {
    private static final String MASKS = "@masks-v1:";
    private static final String NAMED = "@mask-names-v1:";
    private static final String HIDDEN = "@mask-kinds-v1:";

    static @Nullable MaskRecord of(TablePlan table) {
        TableMasks masks = table.concealment().masks();
        return masks == null
                ? null
                : new MaskRecord(masks.digestOf(table.output().columnNames()), masks.memory())
                        .renaming(table.history()::nameNow);
    }

    /** Finds the masks among all the words of a record. */
    static @Nullable MaskRecord parse(List<String> words) {
        return NamesWord.among(words, MASKS)
                .findFirst()
                .map(masks -> {
                    NamesWord named = NamesWord.among(words, NAMED).findFirst().orElseThrow();
                    Map<String, Mask.Kind> hidden = new HashMap<>();
                    NamesWord.among(words, HIDDEN)
                            .forEach(word ->
                                    word.columns().forEach((name, kind) -> hidden.put(name, Mask.Kind.valueOf(kind))));
                    return new MaskRecord(
                            masks.table(),
                            new MaskMemory(named.table(), masks.columns().keySet(), named.columns(), hidden));
                })
                .orElse(null);
    }

    /** Returns empty for a table without a masked column, in any scope. */
    static String digestOf(@Nullable MaskRecord masks) {
        return masks == null ? "" : masks.digest;
    }

    List<String> words() {
        Map<String, String> hidden = new HashMap<>();
        memory.hidden().forEach((name, kind) -> hidden.put(name, kind.name()));
        return List.of(
                new NamesWord(digest, memory.typed().stream().collect(Collectors.toMap(name -> name, name -> "")))
                        .text(MASKS),
                new NamesWord(memory.table(), memory.named()).text(NAMED),
                new NamesWord("", hidden).text(HIDDEN));
    }

    MaskRecord renaming(UnaryOperator<String> columns) {
        return new MaskRecord(digest, memory.renaming(columns));
    }
}
