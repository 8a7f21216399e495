package io.penstock.sinks.mysql.write;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.mysql.JsonLiteral;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.sql.value.ValueCheck;
import java.nio.charset.Charset;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values that MySQL has no place for. */
public final class MysqlValueChecks {
    /** Finds a year of five digits, and one before Christ. */
    static final ValueCheck CALENDAR = cell -> {
        byte last = cell[cell.length - 1];
        return last == 'y' ? Unfit.NON_FINITE : unless(cell[4] == '-' && last <= '9');
    };

    static final ValueCheck UNIX_TIME = cell -> {
        String text = new String(cell, UTF_8);
        Unfit flaw = CALENDAR.flawOf(cell);
        return flaw != null
                ? flaw
                : unless(text.compareTo("1970-01-01 00:00:01") >= 0 && text.compareTo("2038-01-19 03:14:08") < 0);
    };

    static final ValueCheck JSON = cell -> unless(JsonLiteral.of(cell, "").isPresent());

    private static final Set<Family> MAY_NOT_FIT = Set.of(
            Family.DECIMAL, Family.FLOAT, Family.DOUBLE, Family.DATE, Family.TIMESTAMP, Family.INSTANT, Family.JSON);

    private MysqlValueChecks() {}

    /** Such a column is created to take NULL even if its source does not, so that a remedy can be chosen after the job has stopped. */
    public static boolean mayGetNull(PortableType type) {
        return MAY_NOT_FIT.contains(type.family());
    }

    /** Returns null if the character set has them all. Of a rare one, only ASCII is relied on. */
    static @Nullable ValueCheck charactersOf(String charset) {
        if (charset.equals("utf8mb4")) {
            return null;
        }
        Predicate<String> has = switch (charset) {
            case "utf8mb3", "utf8" -> text -> text.codePoints().allMatch(Character::isBmpCodePoint);
            case "latin1" ->
                text -> Charset.forName("windows-1252").newEncoder().canEncode(text);
            default -> text -> US_ASCII.newEncoder().canEncode(text);
        };
        return cell -> has.test(new String(cell, UTF_8)) ? null : Unfit.INVALID_VALUE;
    }

    private static @Nullable Unfit unless(boolean fits) {
        return fits ? null : Unfit.OUT_OF_RANGE;
    }
}
