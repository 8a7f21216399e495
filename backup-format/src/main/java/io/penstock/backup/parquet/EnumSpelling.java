package io.penstock.backup.parquet;

import java.util.Locale;

/** How files spell the constants of an enum. */
final class EnumSpelling {
    private EnumSpelling() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static <E extends Enum<E>> E parse(Class<E> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
    }
}
