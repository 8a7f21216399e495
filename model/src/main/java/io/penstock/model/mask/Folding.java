package io.penstock.model.mask;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Map;

/**
 * Gives one spelling to the texts that a collation holds equal, but for the case of ASCII's letters, which masks carry over. The source has confirmed each
 * replacement, so two texts that it tells apart are never made one.
 *
 * @param pads whether spaces at the end do not count
 * @param replacements by code point
 */
public record Folding(boolean pads, Map<Integer, String> replacements) implements Serializable {
    public static final Folding NONE = new Folding(false, Map.of());

    public Folding {
        replacements = Map.copyOf(replacements);
    }

    public static String withoutPadding(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    public boolean isNone() {
        return !pads && replacements.isEmpty();
    }

    public String apply(String text) {
        String folded = text;
        if (!replacements.isEmpty() && text.chars().anyMatch(next -> next > Byte.MAX_VALUE)) {
            folded = text.codePoints()
                    .mapToObj(next -> replacements.getOrDefault(next, Character.toString(next)))
                    .collect(joining());
        }
        return pads ? withoutPadding(folded) : folded;
    }

    /** The JDK specifies these hash codes, so the digest can be stored. */
    String digest() {
        return pads + " " + replacements.hashCode();
    }
}
