package io.penstock.connector.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.job.stream.JavaValues;
import io.penstock.model.table.PortableType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Turns cells into Flink's internal values, for the pairs of types that {@link FlinkTypes} accepts. Nothing is ever rounded. */
final class FlinkValues {
    private static final int NANOSECOND_DIGITS = 9;
    private static final int MILLISECOND_DIGITS = 3;

    private FlinkValues() {}

    /** The function gives null for a value that the type cannot hold. */
    static Function<byte[], @Nullable Object> converter(LogicalType type, PortableType.Family family) {
        Function<String, @Nullable Object> parser = switch (type.getTypeRoot()) {
            case VARBINARY -> JavaValues::bytes;
            case BOOLEAN -> text -> text.equals("t") || text.equals("1");
            case SMALLINT -> Short::valueOf;
            case INTEGER -> Integer::valueOf;
            case BIGINT -> Long::valueOf;
            case DECIMAL -> text -> decimal(text, (DecimalType) type);
            case FLOAT -> Float::valueOf;
            case DOUBLE ->
                family == PortableType.Family.FLOAT
                        ? text -> Float.valueOf(text).doubleValue()
                        : Double::valueOf;
            case DATE -> text -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
            case TIMESTAMP_WITHOUT_TIME_ZONE -> text -> TimestampData.fromLocalDateTime(JavaValues.timestamp(text));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> text -> TimestampData.fromInstant(JavaValues.instant(text));
            case TIME_WITHOUT_TIME_ZONE -> text -> time(text, LogicalTypeChecks.getPrecision(type));
            default -> null;
        };
        return parser == null
                ? StringData::fromBytes
                : cell -> {
                    try {
                        return parser.apply(new String(cell, UTF_8));
                    } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
                        return null;
                    }
                };
    }

    private static @Nullable DecimalData decimal(String text, DecimalType type) {
        return DecimalData.fromBigDecimal(
                new BigDecimal(text).setScale(type.getScale(), RoundingMode.UNNECESSARY),
                type.getPrecision(),
                type.getScale());
    }

    /** Flink keeps milliseconds at most. */
    private static int time(String text, int precision) {
        return BigDecimal.valueOf(LocalTime.parse(text).toNanoOfDay(), NANOSECOND_DIGITS)
                .setScale(Math.min(precision, MILLISECOND_DIGITS), RoundingMode.UNNECESSARY)
                .movePointRight(MILLISECOND_DIGITS)
                .intValueExact();
    }
}
