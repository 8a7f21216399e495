package io.penstock.backup.parquet.page;

import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/** The Parquet types in use, as schema elements that have no name yet. Older readers know only the converted type. */
public final class ParquetTypes {
    public static final int WIDE_BYTES = 16;

    private ParquetTypes() {}

    public static SchemaElement plain(Type type) {
        return new SchemaElement().setType(type);
    }

    public static SchemaElement string() {
        return plain(Type.BYTE_ARRAY)
                .setLogicalType(LogicalType.STRING(new StringType()))
                .setConverted_type(ConvertedType.UTF8);
    }

    public static SchemaElement json() {
        return plain(Type.BYTE_ARRAY)
                .setLogicalType(LogicalType.JSON(new JsonType()))
                .setConverted_type(ConvertedType.JSON);
    }

    public static SchemaElement uuid() {
        return wide().setLogicalType(LogicalType.UUID(new UUIDType()));
    }

    public static SchemaElement wide() {
        return plain(Type.FIXED_LEN_BYTE_ARRAY).setType_length(WIDE_BYTES);
    }

    public static SchemaElement decimal(SchemaElement physical, int precision, int scale) {
        return physical.setLogicalType(LogicalType.DECIMAL(new DecimalType(scale, precision)))
                .setConverted_type(ConvertedType.DECIMAL)
                .setPrecision(precision)
                .setScale(scale);
    }

    public static SchemaElement date() {
        return plain(Type.INT32)
                .setLogicalType(LogicalType.DATE(new DateType()))
                .setConverted_type(ConvertedType.DATE);
    }

    public static SchemaElement time() {
        return plain(Type.INT64)
                .setLogicalType(LogicalType.TIME(new TimeType(false, micros())))
                .setConverted_type(ConvertedType.TIME_MICROS);
    }

    public static SchemaElement timestamp() {
        return plain(Type.INT64)
                .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(false, micros())))
                .setConverted_type(ConvertedType.TIMESTAMP_MICROS);
    }

    public static SchemaElement instant() {
        return plain(Type.INT64)
                .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(true, micros())))
                .setConverted_type(ConvertedType.TIMESTAMP_MICROS);
    }

    public static SchemaElement instantInMillis() {
        return plain(Type.INT64)
                .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(true, TimeUnit.MILLIS(new MilliSeconds()))))
                .setConverted_type(ConvertedType.TIMESTAMP_MILLIS);
    }

    /** Returns the element as the first version of the files has it, where a local time lacks its converted type. */
    public static SchemaElement withoutLocalConversion(SchemaElement element) {
        SchemaElement older = element.deepCopy();
        if (Stream.of(time(), timestamp())
                .anyMatch(local -> local.getLogicalType().equals(element.getLogicalType()))) {
            older.unsetConverted_type();
        }
        return older;
    }

    private static TimeUnit micros() {
        return TimeUnit.MICROS(new MicroSeconds());
    }
}
