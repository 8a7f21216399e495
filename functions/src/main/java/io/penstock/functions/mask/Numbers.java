package io.penstock.functions.mask;

import static java.util.stream.Collectors.joining;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Masks a number with another that has its sign and its digits' count, and that fits every type which holds it. So an int still joins a bigint. */
final class Numbers {
    /** Larger numbers are no keys, and cannot be revealed. */
    static final int MAX_REVEALED_DIGITS = 36;

    private static final int LONG_DIGITS = 18;
    private static final List<Integer> TYPE_BITS = List.of(7, 8, 15, 16, 23, 24, 31, 32, 63, 64);
    private static final NavigableSet<BigInteger> POSITIVE_BANDS = bands(BigInteger.ZERO);
    private static final NavigableSet<BigInteger> NEGATIVE_BANDS = bands(BigInteger.ONE);
    private static final Pattern PLAIN = Pattern.compile("(-?\\d++)(?:\\.(\\d++))?");

    private final Keyed keyed;
    // The permutations, by the start of each band, of which there are about a hundred.
    private final Map<BigInteger, Permutation> ofIntegers = new HashMap<>();

    Numbers(Keyed keyed) {
        this.keyed = keyed;
    }

    /** Zeros at the end of a fraction stay, so equal numbers stay equal. Zero and words such as NaN stay too. */
    String mask(String text) {
        if (isShortAndWhole(text)) {
            return Long.toString(
                    move(BigInteger.valueOf(Long.parseLong(text)), "", true).longValue());
        }
        Matcher number = PLAIN.matcher(text);
        if (!number.matches()) {
            return text;
        }
        String fraction = Objects.requireNonNullElse(number.group(2), "");
        int end = fraction.length();
        while (end > 0 && fraction.charAt(end - 1) == '0') {
            end--;
        }
        String significant = fraction.substring(0, end);
        String whole = (text.startsWith("-") ? "-" : "")
                + move(new BigInteger(number.group(1)), significant, true).abs();
        return fraction.isEmpty()
                ? whole
                : whole + "." + (end == 0 ? "" : digits("fraction " + whole, significant, end - 1))
                        + fraction.substring(end);
    }

    /** Returns the real value of a masked integer, or empty if the text is none. */
    Optional<String> reveal(String text) {
        return Optional.of(text)
                .filter(any -> text.matches("-?\\d{1," + MAX_REVEALED_DIGITS + "}"))
                .map(any -> move(new BigInteger(text), "", false).toString());
    }

    /** Most numbers are short and whole, and need no pattern. */
    private static boolean isShortAndWhole(String text) {
        for (int place = 0; place < text.length(); place++) {
            if (text.charAt(place) < '0' || text.charAt(place) > '9') {
                return false;
            }
        }
        return !text.isEmpty() && text.length() <= LONG_DIGITS;
    }

    private BigInteger move(BigInteger number, String fraction, boolean forward) {
        NavigableSet<BigInteger> bands = number.signum() < 0 ? NEGATIVE_BANDS : POSITIVE_BANDS;
        BigInteger magnitude = number.abs();
        BigInteger first = bands.floor(magnitude);
        BigInteger end = bands.higher(magnitude);
        if (first == null) {
            return number;
        } else if (end == null) {
            return new BigInteger(digits("whole " + fraction, magnitude.toString(), 0));
        }
        Permutation band = fraction.isEmpty()
                ? ofIntegers.computeIfAbsent(
                        number.signum() < 0 ? first.negate() : first, any -> band(number, first, end, ""))
                : band(number, first, end, fraction);
        BigInteger rank = magnitude.subtract(first);
        BigInteger moved = first.add(forward ? band.forward(rank) : band.backward(rank));
        return number.signum() < 0 ? moved.negate() : moved;
    }

    private Permutation band(BigInteger number, BigInteger first, BigInteger end, String fraction) {
        return new Permutation(
                keyed, keyed.tweak("number", number.signum() + " " + first + " " + fraction), end.subtract(first));
    }

    /** The digit at that place is not zero, before or after. */
    private String digits(String purpose, String text, int nonZero) {
        int[] digits = new int[text.length()];
        int[] radixes = new int[text.length()];
        Arrays.setAll(digits, place -> text.charAt(place) - (place == nonZero ? '1' : '0'));
        Arrays.setAll(radixes, place -> place == nonZero ? 9 : 10);
        int[] moved = Permutation.ofDigits(keyed, purpose + " " + text.length(), digits, radixes);
        moved[nonZero]++;
        return Arrays.stream(moved).mapToObj(Integer::toString).collect(joining());
    }

    /** Returns the magnitudes at which a decimal gains a digit, or an integer needs a wider type. A signed type reaches one further below zero. */
    private static NavigableSet<BigInteger> bands(BigInteger reach) {
        NavigableSet<BigInteger> starts = new TreeSet<>();
        IntStream.rangeClosed(0, MAX_REVEALED_DIGITS).forEach(digits -> starts.add(BigInteger.TEN.pow(digits)));
        TYPE_BITS.forEach(bits -> starts.add(BigInteger.TWO.pow(bits).add(reach)));
        return starts;
    }
}
