package io.penstock.sinks.mysql.write;

import io.penstock.dialects.mysql.MysqlPortableTypes;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.value.AddressType;
import io.penstock.sinks.sql.value.BitsType;
import io.penstock.sinks.sql.value.BytesType;
import io.penstock.sinks.sql.value.Conversion;
import io.penstock.sinks.sql.value.DateType;
import io.penstock.sinks.sql.value.FloatType;
import io.penstock.sinks.sql.value.JsonType;
import io.penstock.sinks.sql.value.LabelType;
import io.penstock.sinks.sql.value.NumberType;
import io.penstock.sinks.sql.value.TargetType;
import io.penstock.sinks.sql.value.TextType;
import io.penstock.sinks.sql.value.TimeType;
import io.penstock.sinks.sql.value.UuidType;
import io.penstock.sinks.sql.value.ValueCheck;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Optional;

/** Decides which types a table's columns may have here, and how the source's values get into them. */
public record MysqlColumnTypes(ColumnMapper mapper, TablePlan plan) {
    private static final long MAX_TIME_SECONDS = 839 * 3600 - 1;
    private static final NumberType YEARS = new NumberType(new BigDecimal(1901), new BigDecimal(2155), 0, false);

    /** Returns whether the target's column can stay as it is. */
    public boolean accepts(Column source, Column target) throws SQLException {
        return isAsChosen(source, target) && conversion(source, target).isPresent();
    }

    /** Refuses a column that cannot stay as it is. */
    Conversion require(Column source, Column target, ColumnMapper.Mapped wanted) throws SQLException {
        String is = target.type() + MysqlType.of(target).collationClause();
        if (!isAsChosen(source, target)) {
            throw TargetRefusals.notAsChosen(plan, source, is, wanted.definition());
        }
        return conversion(source, target)
                .orElseThrow(() -> TargetRefusals.unsuitableColumn(plan, source, is, wanted.definition()));
    }

    private boolean isAsChosen(Column source, Column target) throws SQLException {
        return mapper.chosen(plan, source)
                .map(chosen -> chosen.describes(MysqlType.of(target)))
                .orElse(true);
    }

    private Optional<Conversion> conversion(Column source, Column target) throws SQLException {
        MysqlType type = MysqlType.of(target);
        boolean asAtSource = plan.isIn(MysqlSql.DIALECT)
                && target.type().equals(source.type())
                && type.charset().equals(MysqlType.of(source).charset());
        return asAtSource ? Optional.of(Conversion.NONE) : conversion(source, type);
    }

    /** Between like engines, a narrower type of the same kind is more likely a missed migration than a choice. */
    Optional<Conversion> conversion(Column source, MysqlType type) throws SQLException {
        boolean own = plan.isIn(MysqlSql.DIALECT);
        boolean isChosen = plan.onTarget().types().containsKey(source.name());
        if (own && Widening.holds(type, mapper.own(source).type())) {
            return Optional.of(Conversion.NONE);
        } else if (own && !isChosen && kindOf(type) == kindOf(MysqlType.of(source))) {
            return Optional.empty();
        }
        if (type.family() == Family.DATETIME || type.family() == Family.TIMESTAMP) {
            TargetRefusals.requireSameZone(plan, source, type.family() == Family.TIMESTAMP);
        }
        boolean keptAsText =
                isChosen || MysqlPortableTypes.holding(source.portable()).equals("longtext");
        return describe(type, own, keptAsText)
                .from(source, plan.output().keyColumns().contains(source));
    }

    private static Family kindOf(MysqlType type) {
        return type.family() == Family.FLOAT ? Family.DOUBLE : type.family();
    }

    private static TargetType describe(MysqlType type, boolean own, boolean keptAsText) {
        ValueCheck calendar = own ? null : MysqlValueChecks.CALENDAR;
        PortableType timestamp = PortableType.of(PortableType.Family.TIMESTAMP, type.size());
        boolean isBlob = type.blobBytes() > 0;
        boolean isLong = type.name().startsWith("long");
        return switch (type.family()) {
            case INTEGER -> NumberType.integer(Byte.SIZE * type.integerBytes(), !type.unsigned());
            case DECIMAL -> NumberType.decimal(type.size(), type.scale(), !type.unsigned(), false);
            case YEAR -> YEARS;
            // With a number of digits, such a column rounds to those.
            case FLOAT, DOUBLE ->
                type.size() > 0 || type.unsigned()
                        ? TargetType.UNKNOWN
                        : new FloatType(
                                type.family() == Family.FLOAT ? PortableType.Family.FLOAT : PortableType.Family.DOUBLE,
                                true);
            case BIT -> new BitsType(type.size());
            case DATE -> new DateType(PortableType.of(PortableType.Family.DATE), calendar);
            case DATETIME -> new DateType(timestamp, calendar);
            case TIMESTAMP -> new DateType(timestamp, MysqlValueChecks.UNIX_TIME);
            case TIME -> new TimeType(-MAX_TIME_SECONDS, MAX_TIME_SECONDS, type.size());
            case TEXT ->
                new TextType(
                        isBlob ? TextType.NO_LIMIT : type.size(),
                        isBlob && !isLong ? type.blobBytes() : TextType.NO_LIMIT,
                        type.name().equals("char"),
                        MysqlValueChecks.charactersOf(type.charset()),
                        keptAsText);
            case ENUM, SET -> new LabelType(type.labels(), type.family() == Family.SET);
            case BYTES ->
                switch (type.name()) {
                    case "vector" -> TargetType.UNKNOWN;
                    case "binary" -> new BytesType(type.size(), type.size());
                    default -> isLong ? BytesType.UNBOUNDED : new BytesType(0, isBlob ? type.blobBytes() : type.size());
                };
            case JSON -> new JsonType(false, MysqlValueChecks.JSON);
            case UUID -> new UuidType();
            case INET -> type.name().equals("inet4") ? AddressType.IPV4 : AddressType.IPV6;
            case GEOMETRY, UNKNOWN -> TargetType.UNKNOWN;
        };
    }
}
