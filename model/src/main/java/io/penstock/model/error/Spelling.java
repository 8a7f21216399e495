package io.penstock.model.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
    private static final int MAX_LENGTH = 200;

    private Spelling() {}

    /** A sentence that offers the nearest known name, with a space before it. It is empty unless a slip of the hand explains the difference. */
    public static String suggest(String typed, Collection<String> known) {
        return known.stream()
                .filter(name -> isNear(fold(typed), fold(name)))
                .min(Comparator.comparingInt(name -> distance(fold(typed), fold(name))))
                .map(name -> " Did you mean " + name + "?")
                .orElse("");
    }

    /** For a name that must be one of a few: the near miss if there is one, and else all of them. */
    public static String suggestOrList(String typed, Collection<String> known) {
        String suggestion = suggest(typed, known);
        return suggestion.isEmpty() ? " Use one of " + String.join(", ", known) + "." : suggestion;
    }

    /** A schema that both names share makes them no more alike, so only the last part's length counts. */
    private static boolean isNear(String typed, String known) {
        int length = typed.length() - 1 - typed.lastIndexOf('.', typed.length() - 2);
        int slips = length < 3 ? 0 : length < 7 ? 1 : length < 14 ? 2 : 3;
        return distance(typed, known) <= slips;
    }

    /** Counts the letters that are missing, extra or wrong, and the neighbours that have changed places. */
    private static int distance(String left, String right) {
        int[][] costs = new int[left.length() + 1][right.length() + 1];
        for (int i = 0; i <= left.length(); i++) {
            for (int j = 0; j <= right.length(); j++) {
                if (i == 0 || j == 0) {
                    costs[i][j] = i + j;
                    continue;
                }
                int replaced = costs[i - 1][j - 1] + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
                costs[i][j] = Math.min(replaced, Math.min(costs[i - 1][j], costs[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && left.charAt(i - 1) == right.charAt(j - 2)
                        && left.charAt(i - 2) == right.charAt(j - 1)) {
                    costs[i][j] = Math.min(costs[i][j], costs[i - 2][j - 2] + 1);
                }
            }
        }
        return costs[left.length()][right.length()];
    }

    private static String fold(String name) {
        return name.substring(0, Math.min(name.length(), MAX_LENGTH))
                .replace("\"", "")
                .replace('_', '-')
                .toLowerCase(Locale.ROOT);
    }
}
