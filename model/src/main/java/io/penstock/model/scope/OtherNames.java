package io.penstock.model.scope;

import io.penstock.model.table.FormerNames;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a stored table is called apart from its name at the source.
 *
 * @param onTarget see {@link TablePlan#targetName}; null if that is its name at the source
 * @param schemas as the target's objects were made with them
 * @param former as its plan had them
 */
public record OtherNames(@Nullable TableName onTarget, Map<String, String> schemas, FormerNames former) {
    private static final String STORED = "@stored-as-v1:";
    private static final String IN_LOG = "@logged-as-v1:";

    /** Begins the word that a record has if it is called otherwise on the target. */
    public static final String TARGET = "@target-v1:";

    static OtherNames of(TablePlan table) {
        return new OtherNames(
                table.isRenamedOnTarget() ? table.targetName() : null,
                table.onTarget().schemas(),
                table.formerNames());
    }

    /** Finds the names among all the words of a record. */
    static OtherNames parse(List<String> words) {
        NamesWord target = NamesWord.among(words, TARGET).findFirst().orElse(new NamesWord("", Map.of()));
        return new OtherNames(
                target.table().isEmpty() ? null : TableName.parse(target.table()),
                target.columns(),
                new FormerNames(
                        NamesWord.among(words, STORED)
                                .map(word -> TableName.parse(word.table()))
                                .findFirst()
                                .orElse(null),
                        NamesWord.among(words, IN_LOG)
                                .map(word -> TableName.parse(word.table()))
                                .toList()));
    }

    List<String> words() {
        List<String> words = new ArrayList<>();
        if (onTarget != null || !schemas.isEmpty()) {
            words.add(new NamesWord(onTarget == null ? "" : onTarget.toString(), schemas).text(TARGET));
        }
        Stream.ofNullable(former.stored())
                .forEach(name -> words.add(new NamesWord(name.toString(), Map.of()).text(STORED)));
        former.inLog().forEach(name -> words.add(new NamesWord(name.toString(), Map.of()).text(IN_LOG)));
        return words;
    }

    /** Returns the target's name for the table that has that name at the source. */
    TableName targetName(TableName atSource) {
        return onTarget == null ? atSource : onTarget;
    }

    public String schemaOf(String atSource) {
        return schemas.getOrDefault(atSource, atSource);
    }
}
