package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.sinks.engine.Unfit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A UUID, which an engine without that type keeps as text, with or without hyphens, or as its bytes in the same order. */
public record UuidType() implements TargetType {
    static final int DIGITS = 32;
    static final int LENGTH = 36;

    private static final String BYTES_PREFIX = "\\x";
    private static final Pattern HYPHENATED = Pattern.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final Pattern BARE = Pattern.compile("[0-9a-f]{32}");

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        PortableType type = source.portable();
        return switch (type.family()) {
            case UUID -> Optional.of(Conversion.NONE);
            case BYTES ->
                Optional.of(Conversion.respelled(UuidType::fromBytes, UuidType::toBytes)
                        .requiring(text -> text.length() == BYTES_PREFIX.length() + DIGITS, Unfit.INVALID_VALUE));
            case TEXT -> {
                boolean bare = type.isBounded() && type.size() < LENGTH;
                yield Optional.of(
                                Conversion.respelled(UuidType::fromText, bare ? UuidType::withoutHyphens : text -> text)
                                        .requiring(
                                                text -> HYPHENATED
                                                        .matcher(fromText(text))
                                                        .matches(),
                                                Unfit.INVALID_VALUE)
                                        .withOneSpellingIf(isKey))
                        .filter(any -> !bare || type.size() >= DIGITS);
            }
            default -> Optional.empty();
        };
    }

    static String withHyphens(String text) {
        return BARE.matcher(text).matches()
                ? new StringBuilder(text)
                        .insert(20, '-')
                        .insert(16, '-')
                        .insert(12, '-')
                        .insert(8, '-')
                        .toString()
                : text;
    }

    static String withoutHyphens(String text) {
        return HYPHENATED.matcher(text).matches() ? text.replace("-", "") : text;
    }

    static String toBytes(String text) {
        return HYPHENATED.matcher(text).matches() ? BYTES_PREFIX + text.replace("-", "") : text;
    }

    static String fromBytes(String text) {
        return text.length() == BYTES_PREFIX.length() + DIGITS && text.startsWith(BYTES_PREFIX)
                ? withHyphens(text.substring(BYTES_PREFIX.length()))
                : text;
    }

    private static String fromText(String text) {
        return withHyphens(text.toLowerCase(Locale.ROOT));
    }
}
