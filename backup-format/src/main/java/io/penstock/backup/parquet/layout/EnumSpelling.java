package io.penstock.backup.parquet.layout;

import java.util.Locale;

/** How files spell the constants of an enum. */
public final class EnumSpelling {
    private EnumSpelling() {}

    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static <E extends Enum<E>> E parse(Class<E> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
    }
}
