package io.penstock.sinks.postgres.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.row.Row;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.sql.value.ValueCheck;
import java.time.Month;
import java.time.Year;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of other engines that Postgres has no place for. */
public final class PostgresValueChecks {
    private static final Set<Family> DATED = Set.of(Family.DATE, Family.TIMESTAMP, Family.INSTANT);
    // Any other escape is matched too, so that an escaped backslash before u0000 is passed over.
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(u0000|.)");

    static final ValueCheck CALENDAR = cell -> isRealDate(cell) ? null : Unfit.INVALID_DATE;

    static final ValueCheck TEXT = new ValueCheck() {
        @Override
        public @Nullable Unfit flawOf(byte[] cell) {
            for (byte next : cell) {
                if (next == 0) {
                    return Unfit.NUL;
                }
            }
            return null;
        }

        @Override
        public byte[] withoutNul(byte[] cell) {
            return Row.cellOf(new String(cell, UTF_8).replace("\0", ""));
        }
    };

    static final ValueCheck JSONB = new ValueCheck() {
        @Override
        public @Nullable Unfit flawOf(byte[] cell) {
            return new String(cell, UTF_8).contains("\\u0000") && withoutNul(cell).length != cell.length
                    ? Unfit.NUL
                    : null;
        }

        @Override
        public byte[] withoutNul(byte[] cell) {
            return Row.cellOf(JSON_ESCAPE
                    .matcher(new String(cell, UTF_8))
                    .replaceAll(escape -> escape.group(1).length() > 1 ? "" : "$0"));
        }
    };

    private PostgresValueChecks() {}

    /**
     * Returns whether a column that is created must take NULL even if its source does not. Dates always do, so that a remedy can be chosen after the first
     * zero date has stopped the job.
     */
    public static boolean mayGetNull(PortableType type, TargetSettings settings) {
        return DATED.contains(type.family())
                || (settings.remedyFor(Unfit.NUL) == Unfit.Remedy.SET_NULL
                        && (type.family() == Family.TEXT || type.family() == Family.JSON));
    }

    private static boolean isRealDate(byte[] cell) {
        int year = 100 * pair(cell, 0) + pair(cell, 2);
        int month = pair(cell, 5);
        int day = pair(cell, 8);
        return year > 0 && month > 0 && day > 0 && day <= Month.of(month).length(Year.isLeap(year));
    }

    private static int pair(byte[] digits, int at) {
        return 10 * (digits[at] - '0') + digits[at + 1] - '0';
    }
}
