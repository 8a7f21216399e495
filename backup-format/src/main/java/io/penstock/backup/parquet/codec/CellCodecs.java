package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.model.table.PortableType;
import java.util.List;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** Chooses how each family is stored. A codec learns its column's style, so each column has its own. */
public final class CellCodecs {
    private static final int MAX_INT_DIGITS = 9;
    private static final int MAX_LONG_DIGITS = 18;
    private static final int MAX_WIDE_DIGITS = 38;

    private CellCodecs() {}

    public static CellCodec of(PortableType type) {
        return switch (type.family()) {
            case BOOLEAN ->
                oneStyle(ParquetTypes.plain(Type.BOOLEAN), CellCodecs::parseBoolean, value ->
                        new byte[] {(byte) (value == 0 ? 'f' : 't')});
            case INTEGER -> integer(type.isBounded() && type.size() <= Integer.SIZE);
            case DECIMAL -> decimal(type.size(), type.scale());
            case FLOAT ->
                new NumberCodec(ParquetTypes.plain(Type.FLOAT), FloatText::parseFloat, FloatText.FLOAT_STYLES);
            case DOUBLE ->
                new NumberCodec(ParquetTypes.plain(Type.DOUBLE), FloatText::parseDouble, FloatText.DOUBLE_STYLES);
            case DATE -> oneStyle(ParquetTypes.date(), TimeText::parseDate, TimeText::printDate);
            case TIMESTAMP ->
                new NumberCodec(
                        ParquetTypes.timestamp(),
                        TimeText::parseTimestamp,
                        TimeText.styles(TimeText::printTimestamp, type.size()));
            case INSTANT ->
                new NumberCodec(
                        ParquetTypes.instant(),
                        TimeText::parseInstant,
                        TimeText.styles(TimeText::printInstant, type.size()));
            case TIME_OF_DAY ->
                new NumberCodec(
                        ParquetTypes.time(), TimeText::parseTime, TimeText.styles(TimeText::printTime, type.size()));

            case BYTES -> new BytesCodec();
            case JSON -> TextCodec.JSON;
            // Parquet has no bit string, its interval has neither a sign nor microseconds, and Spark refuses its UUID.
            case TEXT, BITS, DURATION, UUID -> TextCodec.STRING;
        };
    }

    /** Returns the codec for reading a file of the first version. */
    public static CellCodec ofFirstVersion(PortableType type) {
        return type.family() == PortableType.Family.UUID ? new UuidCodec() : of(type);
    }

    private static long parseBoolean(CellScanner in) {
        if (in.skip('t')) {
            return 1;
        }
        in.expect('f');
        return 0;
    }

    private static CellCodec integer(boolean narrow) {
        long max = narrow ? Integer.MAX_VALUE : Long.MAX_VALUE;
        return scaled(ParquetTypes.plain(narrow ? Type.INT32 : Type.INT64), 0, -max - 1, max);
    }

    private static CellCodec decimal(int precision, int scale) {
        if (precision < 1 || precision > MAX_WIDE_DIGITS || scale < 0 || scale > precision) {
            return TextCodec.STRING;
        }
        if (precision > MAX_LONG_DIGITS) {
            return new WideDecimalCodec(precision, scale);
        }
        SchemaElement physical = ParquetTypes.plain(precision > MAX_INT_DIGITS ? Type.INT64 : Type.INT32);
        long max = Digits.powerOfTen(precision) - 1;
        return scaled(ParquetTypes.decimal(physical, precision, scale), scale, -max, max);
    }

    private static CellCodec scaled(SchemaElement type, int scale, long min, long max) {
        return oneStyle(type, in -> DecimalText.parse(in, scale, min, max), value -> DecimalText.print(value, scale));
    }

    private static CellCodec oneStyle(
            SchemaElement type, ToLongFunction<CellScanner> parser, LongFunction<byte[]> printer) {
        return new NumberCodec(type, parser, List.of(new TextStyle(CellCodec.ONLY_STYLE, printer)));
    }
}
