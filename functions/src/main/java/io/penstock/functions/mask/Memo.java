package io.penstock.functions.mask;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Remembers a function's results for small arguments, and forgets them all when it is full. One thread at a time uses it. */
final class Memo<K, V> {
    private static final int MAX_RESULTS = 16_384;

    private final Function<K, V> function;
    private final Map<K, V> results = new HashMap<>();

    Memo(Function<K, V> function) {
        this.function = function;
    }

    V of(K argument) {
        if (results.size() >= MAX_RESULTS) {
            results.clear();
        }
        return results.computeIfAbsent(argument, function);
    }
}
