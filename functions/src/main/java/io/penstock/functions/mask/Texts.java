package io.penstock.functions.mask;

import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Folding;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.ValueForm;
import java.math.BigInteger;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Masks the texts of one column. Two that differ only in the case of ASCII's letters get masks that differ in just that way. So they stay equal under a
 * collation that ignores case, and apart under any other.
 */
final class Texts {
    /** This alphabet lacks the letters that some collations take for others. */
    private static final String LETTERS = "abcdefghkmnopqrstuxz";

    /** A shorter digest could be that of another value too. */
    private static final int MIN_DIGEST_CHARS = 16;

    private static final int MAX_DIGEST_CHARS = 32;
    private static final int CASE_BIT = 'a' - 'A';
    private static final Pattern MARKS = Pattern.compile("\\p{M}+");
    private static final Pattern SEVERAL_WORDS = Pattern.compile("\\S\\s+\\S");
    private static final List<String> OPENINGS = List.of(
            "Al", "Bel", "Bran", "Cal", "Cor", "Dal", "Dor", "El", "Fen", "Gal", "Hal", "Il", "Jor", "Kel", "Lor",
            "Mal", "Nel", "Or", "Pel", "Quen", "Ral", "Sel", "Tal", "Tor", "Ul", "Val", "Wen", "Yor", "Zel");
    private static final List<String> MIDDLES =
            List.of("ad", "am", "av", "eb", "em", "et", "id", "im", "ob", "ov", "uv");
    private static final List<String> ENDINGS = List.of("a", "an", "el", "en", "ia", "in", "is", "o", "on", "us");

    private final Keyed keyed;
    private final ValueForm form;
    private final Folding folding;
    private final Alphabets alphabets;
    private final Identifiers identifiers;
    private final Dates dates;

    Texts(Keyed keyed, ValueForm form, Folding folding) {
        this.keyed = keyed;
        this.form = form;
        this.folding = folding;
        this.alphabets = new Alphabets(folding);
        this.identifiers = new Identifiers(keyed);
        this.dates = new Dates(keyed);
    }

    /** An empty text stays empty. */
    String mask(Mask.Kind kind, String printed) {
        String value = form.padded() ? Folding.withoutPadding(printed) : printed;
        String folded = folding.apply(value);
        // Folding can lengthen a text.
        String text = lengthOf(folded) <= form.maxChars() ? folded : value;
        String masked = text.isEmpty()
                ? text
                : switch (kind) {
                    case HASH -> hash(text);
                    case EMAIL -> email(folded);
                    case NAME -> name(text);
                    case SCRAMBLE -> scramble(text);
                    case SHIFT_DATE -> dates.shift(text).orElseGet(() -> scramble(text));
                    case SET_NULL, KEEP, CONSTANT, PATHS, DERIVED ->
                        throw new IllegalArgumentException("Invalid mask of a text: " + kind);
                };
        return form.padded() && form.maxChars() != ValueForm.UNBOUNDED
                ? masked + " ".repeat(form.maxChars() - lengthOf(masked))
                : masked;
    }

    /** A hash is never longer than its value, and so is the same in every column that holds that. */
    private String hash(String text) {
        if (Identifiers.isUuid(text)) {
            String uuid = identifiers.uuid(text, true);
            return text.equals(lowerCase(text)) ? uuid : uuid.toUpperCase(Locale.ROOT);
        }
        int length = lengthOf(text);
        return length < MIN_DIGEST_CHARS ? scramble(text) : digest("hash", text, Math.min(length, MAX_DIGEST_CHARS));
    }

    private String email(String text) {
        int room = Math.min(form.maxChars(), ColumnMask.EMAIL_CHARS) - ColumnMask.EMAIL_DOMAIN.length();
        return digest("email", text, room) + ColumnMask.EMAIL_DOMAIN;
    }

    /** Gives one invented word for one word, and two for more. */
    private String name(String text) {
        String bare =
                MARKS.matcher(Normalizer.normalize(text, Normalizer.Form.NFKD)).replaceAll("");
        Keyed.Seed seed = keyed.seed("name", bare.strip().toLowerCase(Locale.ROOT));
        String name = SEVERAL_WORDS.matcher(bare).find() ? word(seed, 0) + " " + word(seed, 1) : word(seed, 0);
        return name.substring(0, Math.min(name.length(), form.maxChars())).stripTrailing();
    }

    private String word(Keyed.Seed seed, int place) {
        return OPENINGS.get((int) keyed.draw(seed, place, 0, OPENINGS.size()))
                + MIDDLES.get((int) keyed.draw(seed, place, 1, MIDDLES.size()))
                + ENDINGS.get((int) keyed.draw(seed, place, 2, ENDINGS.size()));
    }

    private String scramble(String text) {
        int[] characters = new int[lengthOf(text)];
        int[][] choices = new int[characters.length][];
        int[] digits = new int[characters.length];
        int[] radixes = new int[characters.length];
        StringBuilder shape = new StringBuilder();
        for (int place = 0, at = 0; place < characters.length; at += Character.charCount(characters[place++])) {
            characters[place] = text.codePointAt(at);
            int character = lowerCase(characters[place]);
            int[] alphabet = alphabets.of(character);
            choices[place] = alphabet;
            digits[place] = Math.max(0, Arrays.binarySearch(alphabet, character));
            radixes[place] = Math.max(1, alphabet.length);
            shape.appendCodePoint(alphabet.length == 0 ? character : alphabet[0]);
        }
        int[] moved = Permutation.ofDigits(keyed, shape.toString(), digits, radixes);
        StringBuilder masked = new StringBuilder();
        for (int place = 0; place < characters.length; place++) {
            int character = lowerCase(characters[place]);
            int[] alphabet = choices[place];
            masked.appendCodePoint(
                    alphabet.length == 0 ? character : alphabet[moved[place]] - (character - characters[place]));
        }
        return masked.toString();
    }

    private String digest(String purpose, String text, int length) {
        String lower = lowerCase(text);
        Keyed.Seed seed = keyed.seed(purpose, lower);
        long capitals = lower.equals(text) ? 0 : capitalsOf(seed, text, length);
        int[] drawn = keyed.draws(seed, -1, length, any -> LETTERS.length());
        char[] letters = new char[length];
        for (int place = 0; place < length; place++) {
            char letter = LETTERS.charAt(drawn[place]);
            letters[place] = (char) ((capitals >> place & 1) == 0 ? letter : letter - CASE_BIT);
        }
        return new String(letters);
    }

    /** Returns a bit for each letter of the digest. Each pattern of capitals in the text gets one of its own, which is never zero. */
    private long capitalsOf(Keyed.Seed seed, String text, int length) {
        long pattern = 0;

        for (int place = 0; place < text.length(); place++) {
            if (lowerCase(text.charAt(place)) != text.charAt(place)) {
                pattern ^= 1L << (place % length);
            }
        }
        long patterns = (1L << length) - 1;
        return 1
                + new Permutation(keyed, seed, BigInteger.valueOf(patterns))
                        .forward(BigInteger.valueOf(pattern % patterns))
                        .longValue();
    }

    private static int lengthOf(String text) {
        return text.codePointCount(0, text.length());
    }

    private static int lowerCase(int character) {
        return character >= 'A' && character <= 'Z' ? character + CASE_BIT : character;
    }

    private static String lowerCase(String text) {
        char[] characters = text.toCharArray();
        for (int place = 0; place < characters.length; place++) {
            characters[place] = (char) lowerCase(characters[place]);
        }
        return new String(characters);
    }
}
