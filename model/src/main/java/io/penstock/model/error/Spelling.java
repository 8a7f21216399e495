package io.penstock.model.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
    private static final int MAX_LENGTH = 200;

    private Spelling() {}

    /** A sentence that offers the nearest known name, with a space before it; empty if none is near. */
    public static String suggest(String typed, Collection<String> known) {
        return nearest(typed, known)
                .filter(name -> distance(typed, name) <= Math.max(2, typed.length() / 3))
                .map(name -> " Did you mean " + name + "?")
                .orElse("");
    }

    public static Optional<String> nearest(String typed, Collection<String> known) {
        return known.stream().min(Comparator.comparingInt(name -> distance(typed, name)));
    }

    private static int distance(String first, String second) {
        String left = fold(first);
        String right = fold(second);
        int[] costs = IntStream.rangeClosed(0, right.length()).toArray();
        for (int i = 1; i <= left.length(); i++) {
            int diagonal = costs[0];
            costs[0] = i;
            for (int j = 1; j <= right.length(); j++) {
                int replaced = diagonal + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replaced, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return costs[right.length()];
    }

    private static String fold(String name) {
        return name.substring(0, Math.min(name.length(), MAX_LENGTH))
                .replace("\"", "")
                .toLowerCase(Locale.ROOT);
    }
}
