package io.penstock.functions.mask;

import io.penstock.model.mask.Folding;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The characters that may stand for a letter or a digit: those of its kind that lie near it in Unicode. So a scrambled text stays in its script, and takes as many
 * bytes. One thread at a time uses it.
 */
final class Alphabets {
    private static final int PAGE = 128;
    private static final int[] NONE = {};

    /** The first and last of each run that is an alphabet by itself, because it is large or because an older character set holds just it. */
    private static final int[][] RUNS = {
        {'a', 'z'}, {0x0410, 0x042F}, {0x0430, 0x044F}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}
    };

    /** The letters that some character sets have beyond their run or page, each group of which is an alphabet by itself. */
    private static final List<String> STRAYS = List.of("œšžƒ", "ŒŠŸŽ", "ё", "Ё");

    private final Folding folding;
    // The alphabets, by their first characters, of which Unicode has a bounded number.
    private final Map<Integer, int[]> made = new HashMap<>();
    private final Map<Integer, int[]> byCharacter = new HashMap<>();

    Alphabets(Folding folding) {
        this.folding = folding;
    }

    /** Returns the alphabet in rising order, without the characters that the column's collation takes for others. It is empty for a character that is kept. */
    int[] of(int character) {
        int[] known = byCharacter.get(character);
        return known != null ? known : byCharacter.computeIfAbsent(character, this::find);
    }

    private int[] find(int character) {
        int type = Character.getType(character);
        if ((!Character.isLetterOrDigit(character)
                        && type != Character.NON_SPACING_MARK
                        && type != Character.COMBINING_SPACING_MARK)
                || folding.replacements().containsKey(character)) {
            return NONE;
        }
        String stray = strayOf(character);
        int[] run = runOf(character);
        if (stray != null) {
            return shared(stray.chars().min().orElseThrow(), stray.chars().sorted());
        } else if (run != null) {
            return shared(run[0], IntStream.rangeClosed(run[0], run[1]));
        }
        int page = character - character % PAGE;
        int[] near = IntStream.range(page, page + PAGE)
                .filter(other -> Character.getType(other) == type && strayOf(other) == null && runOf(other) == null)
                .toArray();
        return shared(near[0], Arrays.stream(near));
    }

    private int[] shared(int first, IntStream characters) {
        return made.computeIfAbsent(
                first,
                any -> characters
                        .filter(other -> !folding.replacements().containsKey(other))
                        .toArray());
    }

    private static @Nullable String strayOf(int character) {
        return STRAYS.stream()
                .filter(some -> some.indexOf(character) >= 0)
                .findFirst()
                .orElse(null);
    }

    private static int @Nullable [] runOf(int character) {
        return Arrays.stream(RUNS)
                .filter(run -> run[0] <= character && character <= run[1])
                .findFirst()
                .orElse(null);
    }
}
