package io.penstock.functions.mask;

import static java.util.stream.Collectors.joining;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Masks UUIDs, IP addresses and bytes with others of the same form. */
final class Identifiers {
    private static final Pattern UUID =
            Pattern.compile("\\p{XDigit}{8}(-?)\\p{XDigit}{4}\\1\\p{XDigit}{4}\\1\\p{XDigit}{4}\\1\\p{XDigit}{12}");
    private static final int VERSION_DIGIT = 12;
    private static final int VARIANT_DIGIT = 16;
    private static final int FREE_DIGITS = 30;
    private static final int HEX = 16;
    private static final int BYTE_VALUES = 256;
    private static final int IPV6_GROUPS = 8;

    private final Keyed keyed;

    Identifiers(Keyed keyed) {
        this.keyed = keyed;
    }

    /** Takes a UUID with hyphens, or without them as some frameworks store it. */
    static boolean isUuid(String text) {
        return UUID.matcher(text).matches();
    }

    /** The result is in lower case. Its version and variant stay, since some servers check them. */
    String uuid(String text, boolean forward) {
        StringBuilder digits = new StringBuilder(text.replace("-", "").toLowerCase(Locale.ROOT));
        char version = digits.charAt(VERSION_DIGIT);
        char variant = digits.charAt(VARIANT_DIGIT);
        BigInteger rank = new BigInteger(
                digits.deleteCharAt(VARIANT_DIGIT).deleteCharAt(VERSION_DIGIT).toString(), HEX);
        Permutation all = new Permutation(
                keyed, keyed.seed("uuid", ""), BigInteger.valueOf(HEX).pow(FREE_DIGITS));
        String moved = (forward ? all.forward(rank) : all.backward(rank)).toString(HEX);
        StringBuilder result = new StringBuilder("0".repeat(FREE_DIGITS - moved.length()) + moved)
                .insert(VERSION_DIGIT, version)
                .insert(VARIANT_DIGIT, variant);
        for (int hyphen = text.indexOf('-'); hyphen >= 0; hyphen = text.indexOf('-', hyphen + 1)) {
            result.insert(hyphen, '-');
        }
        return result.toString();
    }

    /** The length of the network's prefix stays. */
    String address(String text) {
        String host = text.replaceFirst("/.*", "");
        String prefix = text.substring(host.length());
        if (host.contains(":")) {
            // Without a group of zeros, every server prints it alike.
            Keyed.Seed seed = keyed.seed("address", host);
            return IntStream.range(0, IPV6_GROUPS)
                    .mapToObj(group -> Long.toHexString(1 + keyed.draw(seed, 0, group, 0xFFFF)))
                    .collect(joining(":", "", prefix));
        }
        return Arrays.stream(
                        octets("address", Arrays.stream(host.split("\\.", -1)).mapToInt(Integer::parseInt)))
                .mapToObj(Integer::toString)
                .collect(joining(".", "", prefix));
    }

    /** Takes {@code \x} and hexadecimal digits. The length stays. */
    String bytes(String text) {
        byte[] bytes = HexFormat.of().parseHex(text, 2, text.length());
        int[] moved = octets("bytes", IntStream.range(0, bytes.length).map(place -> Byte.toUnsignedInt(bytes[place])));
        IntStream.range(0, bytes.length).forEach(place -> bytes[place] = (byte) moved[place]);
        return "\\x" + HexFormat.of().formatHex(bytes);
    }

    private int[] octets(String purpose, IntStream values) {
        int[] digits = values.toArray();
        int[] radixes = new int[digits.length];
        Arrays.fill(radixes, BYTE_VALUES);
        return Permutation.ofDigits(keyed, purpose + " " + digits.length, digits, radixes);
    }
}
