package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A type of text. Both engines cut spaces beyond a column's length without an error.
 *
 * @param maxBytes of UTF-8
 * @param fixed whether it is a {@code char}, which keeps no trailing spaces of a value's own
 * @param characters null if it holds every character of the source's
 * @param takesAnyType whether numbers, dates and the like may be kept in it, as the source prints them
 */
public record TextType(
        long maxChars,
        long maxBytes,
        boolean fixed,
        @Nullable ValueCheck characters,
        boolean takesAnyType) implements TargetType {
    public static final long NO_LIMIT = Long.MAX_VALUE;

    /** The standard's name for a type whose values are printed with spaces up to its length. */
    private static final String PADDED = "character(";

    private static final int UTF8_BYTES = 4;

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        PortableType type = source.portable();
        if (type.family() == Family.UUID) {
            return fromUuid();
        }
        boolean isText = type.family() == Family.TEXT || type.family() == Family.JSON;
        if (!isText && !takesAnyType) {
            return Optional.empty();
        }
        long longest = type.family() == Family.TEXT && type.isBounded() ? type.size() : NO_LIMIT;
        boolean trimmed = fixed && source.type().startsWith(PADDED) && type.isBounded();
        Conversion conversion = trimmed
                ? Conversion.respelled(TextType::trim, text -> pad(trim(text), type.size()))
                : fixed ? Conversion.respelled(text -> text, TextType::trim) : Conversion.NONE;
        boolean holdsAll = longest <= maxChars && (maxBytes == NO_LIMIT || longest <= maxBytes / UTF8_BYTES);
        return Optional.of(conversion
                .checking(isText ? characters : null)
                .checking(fixed && !trimmed ? cell -> endsInSpace(cell) ? Unfit.INVALID_VALUE : null : null)
                .checking(holdsAll ? null : cell -> hasRoom(conversion.toTarget(cell)) ? null : Unfit.OUT_OF_RANGE));
    }

    private Optional<Conversion> fromUuid() {
        if (maxChars < UuidType.DIGITS) {
            return Optional.empty();
        } else if (maxChars < UuidType.LENGTH) {
            return Optional.of(
                    Conversion.respelled(UuidType::withoutHyphens, text -> UuidType.withHyphens(trim(text))));
        }
        return Optional.of(
                fixed && maxChars > UuidType.LENGTH
                        ? Conversion.respelled(text -> text, TextType::trim)
                        : Conversion.NONE);
    }

    private boolean hasRoom(byte[] cell) {
        if (cell.length <= maxChars || cell.length > maxBytes) {
            return cell.length <= maxBytes;
        }
        long chars = 0;
        for (byte next : cell) {
            chars += (next & 0xC0) == 0x80 ? 0 : 1;
        }
        return chars <= maxChars;
    }

    private static boolean endsInSpace(byte[] cell) {
        return cell.length > 0 && cell[cell.length - 1] == ' ';
    }

    private static String trim(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    private static String pad(String text, int length) {
        return text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length())));
    }
}
