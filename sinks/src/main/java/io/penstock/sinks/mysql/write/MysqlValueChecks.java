package io.penstock.sinks.mysql.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.JsonLiteral;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.sql.table.ValueCheck;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of other engines that MySQL has no place for, or would round. */
public final class MysqlValueChecks {
    private static final Set<Family> MAY_NOT_FIT = Set.of(
            Family.DECIMAL, Family.FLOAT, Family.DOUBLE, Family.DATE, Family.TIMESTAMP, Family.INSTANT, Family.JSON);

    private MysqlValueChecks() {}

    /** By place in a delivered row. */
    public static Map<Integer, ValueCheck> of(MysqlTable table) {
        Map<Integer, ValueCheck> checks = new HashMap<>();
        if (!table.plan().isIn(MysqlSql.DIALECT)) {
            table.written()
                    .forEach(column -> checkFor(column.source(), column.type())
                            .ifPresent(check -> checks.put(column.place(), check)));
        }
        return checks;
    }

    /** Such a column is created to take NULL even if its source does not, so that a remedy can be chosen after the job has stopped. */
    public static boolean mayGetNull(PortableType type) {
        return MAY_NOT_FIT.contains(type.family());
    }

    private static Optional<ValueCheck> checkFor(PortableType source, MysqlType target) {
        return switch (target.family()) {
            case DECIMAL ->
                Optional.of(cell -> isWord(cell)
                        ? Unfit.NON_FINITE
                        : unless(holds(target, new BigDecimal(new String(cell, UTF_8)))));
            case FLOAT, DOUBLE -> Optional.of(cell -> isWord(cell) ? Unfit.NON_FINITE : null);
            // A year of five digits, or one before Christ.
            case DATE, DATETIME ->
                Optional.of(cell ->
                        cell[cell.length - 1] == 'y' ? Unfit.NON_FINITE : unless(cell[4] == '-' && !isWord(cell)));
            case JSON -> Optional.of(cell -> unless(JsonLiteral.of(cell).isPresent()));
            case TEXT ->
                target.blobBytes() > 0
                                || source.family() == Family.UUID
                                || (source.isBounded() && source.size() <= target.size())
                        ? Optional.empty()
                        : Optional.of(cell -> unless(IntStream.range(0, cell.length)
                                        .filter(at -> (cell[at] & 0xC0) != 0x80)
                                        .count()
                                <= target.size()));
            case BYTES ->
                target.blobBytes() > 0
                        ? Optional.empty()
                        : Optional.of(cell -> unless(cell.length / 2 - 1 <= target.size()));
            default -> Optional.empty();
        };
    }

    private static boolean holds(MysqlType decimal, BigDecimal value) {
        BigDecimal digits = value.stripTrailingZeros();
        return value.signum() == 0
                || (digits.scale() <= decimal.scale()
                        && digits.precision() - digits.scale() <= decimal.size() - decimal.scale());
    }

    private static boolean isWord(byte[] cell) {
        return cell[cell.length - 1] > '9';
    }

    private static @Nullable Unfit unless(boolean fits) {
        return fits ? null : Unfit.OUT_OF_RANGE;
    }
}
