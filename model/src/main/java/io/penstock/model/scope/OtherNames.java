package io.penstock.model.scope;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a stored table is called apart from its name at the source.
 *
 * @param onTarget see {@link TablePlan#targetName}; null if that is its name at the source
 * @param schemas as the target's objects were made with them
 */
public record OtherNames(@Nullable TableName onTarget, Map<String, String> schemas) {
    static final OtherNames NONE = new OtherNames(null, Map.of());

    /** Begins the word that a record has if it is called otherwise on the target. */
    public static final String TARGET = "@target-v1:";

    static OtherNames of(TablePlan table) {
        return new OtherNames(
                table.isRenamedOnTarget() ? table.targetName() : null,
                table.onTarget().schemas());
    }

    /** From among all the words of a record. */
    static OtherNames parse(List<String> words) {
        return words.stream()
                .filter(word -> word.startsWith(TARGET))
                .map(NamesWord::parse)
                .map(word ->
                        new OtherNames(word.table().isEmpty() ? null : TableName.parse(word.table()), word.columns()))
                .findFirst()
                .orElse(NONE);
    }

    List<String> words() {
        List<String> words = new ArrayList<>();
        if (onTarget != null || !schemas.isEmpty()) {
            words.add(new NamesWord(onTarget == null ? "" : onTarget.toString(), schemas).text(TARGET));
        }
        return words;
    }

    /** For the table that has that name at the source. */
    TableName targetName(TableName atSource) {
        return onTarget == null ? atSource : onTarget;
    }

    public String schemaOf(String atSource) {
        return schemas.getOrDefault(atSource, atSource);
    }
}
