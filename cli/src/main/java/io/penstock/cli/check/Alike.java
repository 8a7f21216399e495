package io.penstock.cli.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Sentences that differ only in a few words, such as the name of a table.
 *
 * @param items in their order; there is at least one
 * @param differences for each item after the first, the words in which it differs from the first
 */
record Alike<T>(List<T> items, List<String> differences) {
    /** Two sentences are as quickly read as one and its list. */
    private static final int LEAST = 3;

    private static final int WORDS_TO_A_DIFFERENCE = 8;

    /** Returns the groups in the order of their first items. Sentences are alike only if the first word in which they differ is a name. */
    static <T> List<Alike<T>> group(List<T> items, Function<T, String> sentence, Predicate<String> isName) {
        Map<List<String>, Alike<T>> byFirst = new LinkedHashMap<>();
        List<Alike<T>> groups = new ArrayList<>();
        for (T item : items) {
            List<String> words = List.of(sentence.apply(item).split(" ", -1));
            if (byFirst.entrySet().stream()
                    .noneMatch(group -> group.getValue().takes(item, differing(group.getKey(), words), isName))) {
                Alike<T> own = new Alike<>(new ArrayList<>(List.of(item)), new ArrayList<>());
                byFirst.putIfAbsent(words, own);
                groups.add(own);
            }
        }
        return groups.stream()
                .flatMap(group -> group.items.size() >= LEAST
                        ? Stream.of(group)
                        : group.items.stream().map(item -> new Alike<>(List.of(item), List.of())))
                .toList();
    }

    T first() {
        return items.get(0);
    }

    private boolean takes(T item, List<String> words, Predicate<String> isName) {
        if (words.isEmpty() || !isName.test(words.get(0))) {
            return false;
        }
        items.add(item);
        differences.add(words.get(0)
                + (words.size() == 1 ? "" : " (%s)".formatted(String.join(" ", words.subList(1, words.size())))));
        return true;
    }

    /** Returns none if the sentences are not alike. */
    private static List<String> differing(List<String> first, List<String> other) {
        if (first.size() != other.size()) {
            return List.of();
        }
        List<String> words = IntStream.range(0, first.size())
                .filter(place -> !first.get(place).equals(other.get(place)))
                .mapToObj(place -> other.get(place).replaceFirst("[.,:;]\\z", ""))
                .distinct()
                .toList();
        return words.size() <= Math.max(1, first.size() / WORDS_TO_A_DIFFERENCE) ? words : List.of();
    }
}
