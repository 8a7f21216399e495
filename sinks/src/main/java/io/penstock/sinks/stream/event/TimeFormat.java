package io.penstock.sinks.stream.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.penstock.model.table.PortableType;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Locale;

/** Dates and times in Debezium's default forms: a count of days, milliseconds or microseconds, and ISO 8601 for an instant. */
final class TimeFormat implements CellFormat {
    private static final int MILLI_DIGITS = 3;
    private static final int MICRO_DIGITS = 6;
    private static final long MICROS = 1_000_000;
    private static final long DAY_MICROS = 86_400 * MICROS;
    private static final int DATE_LENGTH = "2000-01-01".length();
    private static final int SECONDS_END = "2000-01-01 00:00:00".length();
    private static final String UTC = "+00";

    private final PortableType type;
    private final long microsPerUnit;

    TimeFormat(PortableType type) {
        this.type = type;
        this.microsPerUnit = type.size() <= MILLI_DIGITS && type.family() != PortableType.Family.DURATION ? 1000 : 1;
    }

    @Override
    public void write(byte[] cell, ByteArrayBuilder out) {
        String text = new String(cell, US_ASCII);
        String json;
        try {
            json = switch (type.family()) {
                case DATE -> Long.toString(days(text, text.length()));
                case TIMESTAMP ->
                    Long.toString((days(text, text.indexOf(' ')) * DAY_MICROS + micros(text, DATE_LENGTH + 1))
                            / microsPerUnit);
                case INSTANT -> iso(text);
                default -> Long.toString((text.startsWith("-") ? -micros(text, 1) : micros(text, 0)) / microsPerUnit);
            };
        } catch (DateTimeException | NumberFormatException unusual) {
            // The value is infinity, a zero date, or in a year outside 1 to 9999.
            JsonBytes.writeString(cell, out);
            return;
        }
        out.write(JsonBytes.ascii(json));
    }

    @Override
    public String read(JsonParser parser) throws IOException {
        String text = parser.getText();
        if (parser.currentToken() != JsonToken.VALUE_NUMBER_INT) {
            return text.endsWith("Z") ? text.replace('T', ' ').replace("Z", UTC) : text;
        }
        long micros = parser.getLongValue() * microsPerUnit;
        return switch (type.family()) {
            case DATE -> LocalDate.ofEpochDay(parser.getLongValue()).toString();
            case TIMESTAMP ->
                LocalDate.ofEpochDay(Math.floorDiv(micros, DAY_MICROS)) + " "
                        + clock(Math.floorMod(micros, DAY_MICROS));
            default -> (micros < 0 ? "-" : "") + clock(Math.abs(micros));
        };
    }

    private String iso(String text) {
        days(text, text.endsWith(UTC) ? text.indexOf(' ') : 0);
        int end = text.length() - UTC.length();
        String fraction = end == SECONDS_END ? "" : text.substring(SECONDS_END + 1, end);
        return '"' + text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1, SECONDS_END)
                + (type.size() == 0 ? "" : "." + fraction + "0".repeat(Math.max(0, type.size() - fraction.length())))
                + "Z\"";
    }

    /** The date is the text up to that end. */
    private static long days(String text, int end) {
        if (end != DATE_LENGTH || text.endsWith("BC") || text.startsWith("0000")) {
            throw new DateTimeException("unusual");
        }
        return LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10))
                .toEpochDay();
    }

    /** The rest of the text is hours, minutes and seconds. */
    private static long micros(String text, int start) {
        int minutes = text.indexOf(':', start) + 1;
        int fraction = minutes + "00:00.".length();
        long micros = (number(text, start, minutes - 1) * 3600L
                        + number(text, minutes, minutes + 2) * 60L
                        + number(text, minutes + 3, fraction - 1))
                * MICROS;
        long unit = MICROS;
        for (int at = fraction; at < text.length(); at++) {
            unit /= 10;
            micros += (text.charAt(at) - '0') * unit;
        }
        return micros;
    }

    private static int number(String text, int start, int end) {
        return Integer.parseInt(text, start, end, 10);
    }

    private static String clock(long micros) {
        long seconds = micros / MICROS;
        return String.format(
                Locale.ROOT,
                "%02d:%02d:%02d.%0" + MICRO_DIGITS + "d",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60,
                micros % MICROS);
    }
}
