package io.penstock.job.mask;

import static java.util.stream.Collectors.joining;

import io.penstock.model.mask.Folding;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.sources.engine.admin.ValueCatalog;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds out which spellings a column's collation holds equal. Unicode suggests a plainer form for each character, and the source says whether it agrees. */
final class Foldings {
    private static final Pattern IGNORABLE = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");
    private static final int KATAKANA_TO_HIRAGANA = 'ア' - 'あ';

    /** The forms that Unicode's decompositions do not give, in the order in which they are tried. */
    private static final Map<Character, List<String>> LIKE = Map.ofEntries(
            Map.entry('ß', List.of("ss", "s")),
            Map.entry('æ', List.of("ae", "ä")),
            Map.entry('œ', List.of("oe")),
            Map.entry('ø', List.of("o", "ö")),
            Map.entry('đ', List.of("d")),
            Map.entry('ð', List.of("d")),
            Map.entry('ł', List.of("l")),
            Map.entry('ħ', List.of("h")),
            Map.entry('ı', List.of("i")),
            Map.entry('ä', List.of("ae")),
            Map.entry('å', List.of("aa")),
            Map.entry('ö', List.of("oe")),
            Map.entry('ü', List.of("ue", "y")),
            Map.entry('ς', List.of("σ")));

    private final ValueCatalog values;
    private final Map<List<String>, Folding> known = new HashMap<>();

    private record Guess(int character, String plainer) {}

    /** The guesses are made when they are first needed, which for most pipelines is never. */
    private static final class Guesses {
        static final List<Guess> ALL = IntStream.rangeClosed(Byte.MAX_VALUE + 1, Character.MAX_VALUE)
                .filter(next -> !Character.isSurrogate((char) next)
                        && !Character.UnicodeBlock.HANGUL_SYLLABLES.equals(Character.UnicodeBlock.of(next)))
                .boxed()
                .flatMap(next -> plainerForms(next).map(plainer -> new Guess(next, plainer)))
                .toList();
    }

    Foldings(ValueCatalog values) {
        this.values = values;
    }

    /** The column must hold text. */
    Folding of(Column column) {
        return column.kind() == ValueKind.EXACT_TEXT
                ? Folding.NONE
                : known.computeIfAbsent(
                        List.of(column.type().replaceFirst("\\(.*", ""), String.valueOf(column.collation())),
                        any -> ask(column));
    }

    private Folding ask(Column column) {
        // Between digits, a character is neither padding nor part of a pair that the collation reads as one.
        List<Boolean> equal = values.areEqual(
                column,
                Stream.concat(Stream.of("0 "), Guesses.ALL.stream().map(guess -> "0%c0".formatted(guess.character())))
                        .toList(),
                Stream.concat(Stream.of("0"), Guesses.ALL.stream().map(guess -> "0" + guess.plainer() + "0"))
                        .toList());
        Map<Integer, String> confirmed = new HashMap<>();
        for (int place = 0; place < Guesses.ALL.size(); place++) {
            if (equal.get(place + 1)) {
                confirmed.putIfAbsent(
                        Guesses.ALL.get(place).character(),
                        Guesses.ALL.get(place).plainer());
            }
        }
        // A plainer form can have a plainer one of its own.
        Folding once = new Folding(false, confirmed);
        confirmed.replaceAll((character, plainer) -> once.apply(plainer));
        return new Folding(equal.get(0), confirmed);
    }

    private static Stream<String> plainerForms(int character) {
        String itself = Character.toString(character);
        String stripped = IGNORABLE
                .matcher(Normalizer.normalize(itself, Normalizer.Form.NFKD))
                .replaceAll("");
        int lower = Character.toLowerCase(character);
        Stream<String> like = LIKE.getOrDefault((char) lower, List.of()).stream()
                .map(form -> lower == character ? form : form.toUpperCase(Locale.ROOT));
        return Stream.concat(Stream.concat(Stream.of(stripped), like), Stream.of(itself))
                .flatMap(form -> Stream.of(inPlainestCase(form), form))
                .filter(form -> !form.equals(itself))
                .distinct();
    }

    /** ASCII's capitals stay, since masks carry them over. */
    private static String inPlainestCase(String text) {
        return text.codePoints()
                .map(next -> next >= 'ァ' && next <= 'ヶ' ? next - KATAKANA_TO_HIRAGANA : next)
                .map(next -> next > Byte.MAX_VALUE ? Character.toLowerCase(next) : next)
                .mapToObj(Character::toString)
                .collect(joining());
    }
}
