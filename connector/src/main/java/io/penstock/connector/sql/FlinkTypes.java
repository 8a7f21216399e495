package io.penstock.connector.sql;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import java.util.UUID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Which of Flink's types can stand for a source's column. */
final class FlinkTypes {
    private static final int MILLISECOND_DIGITS = 3;
    private static final int UUID_LENGTH = 36;

    private FlinkTypes() {}

    /** Returns the nearest type that holds every ordinary value. Where Flink has none, that is the source's text. */
    static DataType of(Column column) {
        PortableType type = column.portable();
        DataType nearest = switch (type.family()) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case INTEGER ->
                type.size() <= Short.SIZE
                        ? DataTypes.SMALLINT()
                        : type.size() <= Integer.SIZE ? DataTypes.INT() : DataTypes.BIGINT();
            case DECIMAL -> fitsDecimal(type) ? DataTypes.DECIMAL(type.size(), type.scale()) : DataTypes.STRING();
            case FLOAT -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case TEXT -> type.size() > 0 ? DataTypes.VARCHAR(type.size()) : DataTypes.STRING();
            case BYTES -> DataTypes.BYTES();
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> DataTypes.TIMESTAMP(type.size());
            case INSTANT -> DataTypes.TIMESTAMP_LTZ(type.size());
            case TIME_OF_DAY -> type.size() <= MILLISECOND_DIGITS ? DataTypes.TIME(type.size()) : DataTypes.STRING();
            case BITS, DURATION, JSON, UUID -> DataTypes.STRING();
        };
        return column.nullable() ? nearest : nearest.notNull();
    }

    /** A DECIMAL or a TIME is also taken where none could hold the source's type. Each value is then checked as it comes. */
    static boolean accepts(LogicalType declared, Column column) {
        PortableType type = column.portable();
        Family family = type.family();
        boolean holds = switch (declared.getTypeRoot()) {
            case CHAR, VARCHAR -> LogicalTypeChecks.getLength(declared) >= textLength(type);
            case VARBINARY -> family == Family.BYTES && LogicalTypeChecks.getLength(declared) == Integer.MAX_VALUE;
            case BOOLEAN -> family == Family.BOOLEAN || (family == Family.BITS && type.size() == 1);
            case SMALLINT -> PortableType.of(Family.INTEGER, Short.SIZE).holds(type);
            case INTEGER -> PortableType.of(Family.INTEGER, Integer.SIZE).holds(type);
            case BIGINT -> family == Family.INTEGER;
            case DECIMAL -> holdsNumbers((DecimalType) declared, type);
            case FLOAT -> family == Family.FLOAT;
            case DOUBLE -> family == Family.FLOAT || family == Family.DOUBLE;
            case DATE -> family == Family.DATE;
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                family == Family.TIMESTAMP && LogicalTypeChecks.getPrecision(declared) >= type.size();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                family == Family.INSTANT && LogicalTypeChecks.getPrecision(declared) >= type.size();
            case TIME_WITHOUT_TIME_ZONE -> family == Family.DURATION || family == Family.TIME_OF_DAY;
            default -> false;
        };
        return holds && (declared.isNullable() || !column.nullable());
    }

    private static boolean fitsDecimal(PortableType type) {
        return type.isBounded() && type.size() <= DecimalType.MAX_PRECISION;
    }

    private static boolean holdsNumbers(DecimalType declared, PortableType type) {
        PortableType holder = new PortableType(Family.DECIMAL, declared.getPrecision(), declared.getScale());
        if (type.family() == Family.INTEGER) {
            return holder.holds(PortableType.of(
                    Family.DECIMAL,
                    Long.toString(Long.MAX_VALUE >> (Long.SIZE - type.size())).length()));
        }
        return type.family() == Family.DECIMAL && (!fitsDecimal(type) || holder.holds(type));
    }

    private static int textLength(PortableType type) {
        boolean counted = (type.family() == Family.TEXT || type.family() == Family.BITS) && type.isBounded();
        return counted ? type.size() : type.family() == Family.UUID ? UUID_LENGTH : Integer.MAX_VALUE;
    }
}
