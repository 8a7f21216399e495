package io.penstock.job.stream;

import io.penstock.model.table.PortableType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.UUID;

/** Reads the text of each portable family. What a class cannot hold gives a DateTimeException or a NumberFormatException. */
public final class JavaValues {
    private static final String BYTES_PREFIX = "\\x";
    private static final String UTC_SUFFIX = "+00";

    private JavaValues() {}

    static Object parse(PortableType.Family family, String text) {
        return switch (family) {
            case BOOLEAN -> text.equals("t");
            case INTEGER -> Long.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case BYTES -> bytes(text);
            case DATE -> LocalDate.parse(text);
            case TIMESTAMP -> timestamp(text);
            case INSTANT -> instant(text);
            case TIME_OF_DAY -> LocalTime.parse(text);
            case TEXT, BITS, DURATION, JSON, UUID -> text;
        };
    }

    public static byte[] bytes(String text) {
        return HexFormat.of().parseHex(text, BYTES_PREFIX.length(), text.length());
    }

    public static LocalDateTime timestamp(String text) {
        return LocalDateTime.parse(text.replace(' ', 'T'));
    }

    public static Instant instant(String text) {
        return timestamp(text.replace(UTC_SUFFIX, "")).toInstant(ZoneOffset.UTC);
    }
}
