package io.penstock.flinkcdc.value;

import io.debezium.time.MicroTimestamp;
import io.debezium.time.Timestamp;
import io.debezium.time.ZonedTimestamp;
import io.penstock.model.table.PortableType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Prints the dates and timestamps of the log. */
public final class TimeReader {
    /** Earlier dates differ between calendars. */
    private static final int FIRST_YEAR = 1583;

    private static final int LAST_YEAR = 9999;
    private static final int MICROSECOND_DIGITS = 6;
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    private TimeReader() {}

    /** Returns a reader for a DATE, TIMESTAMP or INSTANT, of whose fraction the source prints at least so many digits. */
    public static ColumnReader of(PortableType.Family family, int leastDigits) {
        DateTimeFormatter format = family == PortableType.Family.DATE
                ? DateTimeFormatter.ISO_LOCAL_DATE
                : new DateTimeFormatterBuilder()
                        .appendPattern("uuuu-MM-dd HH:mm:ss")
                        .appendFraction(ChronoField.NANO_OF_SECOND, leastDigits, MICROSECOND_DIGITS, true)
                        .appendLiteral(family == PortableType.Family.INSTANT ? "+00" : "")
                        .toFormatter(Locale.ROOT);
        return new ColumnReader(ColumnReader.Trust.LOGGED_VALUES, (schema, value) -> {
            LocalDateTime time = timeOf(schema, value);
            // In a NOT NULL column, the default or the epoch stands in for a zero date.
            return time == null
                            || time.equals(EPOCH)
                            || value.equals(schema.defaultValue())
                            || time.getYear() < FIRST_YEAR
                            || time.getYear() > LAST_YEAR
                    ? null
                    : format.format(time);
        });
    }

    private static @Nullable LocalDateTime timeOf(Schema schema, Object value) {
        try {
            return switch (String.valueOf(schema.name())) {
                case io.debezium.time.Date.SCHEMA_NAME -> EPOCH.plusDays((Integer) value);
                case Timestamp.SCHEMA_NAME -> EPOCH.plus((Long) value, ChronoUnit.MILLIS);
                case MicroTimestamp.SCHEMA_NAME -> EPOCH.plus((Long) value, ChronoUnit.MICROS);
                case ZonedTimestamp.SCHEMA_NAME ->
                    OffsetDateTime.parse((String) value)
                            .withOffsetSameInstant(ZoneOffset.UTC)
                            .toLocalDateTime();
                default -> null;
            };
        } catch (DateTimeException infinite) {
            return null;
        }
    }
}
