package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A time of day or a duration.
 *
 * @param digits of a second's fraction
 */
public record TimeType(long minSeconds, long maxSeconds, int digits) implements TargetType {
    private static final long DAY_SECONDS = 24 * 3600;
    private static final Pattern TIME = Pattern.compile("(-?)(\\d{2,12}):(\\d\\d):(\\d\\d)(\\.\\d+)?");
    private static final Pattern LAST_ZEROS = Pattern.compile("\\.0+\\z|(\\.\\d*[1-9])0+\\z");

    /** The standard's name for a duration that can also have days and months, and so is portable only as text. */
    private static final String INTERVAL = "interval";

    public static TimeType ofDay(int digits) {
        return new TimeType(0, DAY_SECONDS, digits);
    }

    public static TimeType unbounded(int digits) {
        return new TimeType(Long.MIN_VALUE, Long.MAX_VALUE, digits);
    }

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        PortableType type = source.portable();
        Conversion conversion;
        if (type.family() == Family.TIME_OF_DAY || (type.family() == Family.DURATION && maxSeconds == Long.MAX_VALUE)) {
            conversion = Conversion.NONE;
        } else if (type.family() == Family.DURATION) {
            conversion = Conversion.NONE.requiring(this::spans, Unfit.OUT_OF_RANGE);
        } else if (source.type().startsWith(INTERVAL) && !isKey) {
            conversion = Conversion.respelled(
                            text -> text, text -> LAST_ZEROS.matcher(text).replaceFirst("$1"))
                    .requiring(this::spans, Unfit.OUT_OF_RANGE);
        } else {
            return Optional.empty();
        }
        return Optional.of(conversion.checking(fraction(type, digits)));
    }

    /** Finds the values that a column with so many digits would round. Returns null if the source has no more. */
    static @Nullable ValueCheck fraction(PortableType source, int digits) {
        if (source.isBounded() && source.size() <= digits) {
            return null;
        }
        return cell -> {
            int at = 0;
            while (at < cell.length && cell[at] != '.') {
                at++;
            }
            for (int place = 0; ++at < cell.length && Character.isDigit(cell[at]); place++) {
                if (place >= digits && cell[at] != '0') {
                    return Unfit.OUT_OF_RANGE;
                }
            }
            return null;
        };
    }

    private boolean spans(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            return false;
        }
        double seconds = 3600d * Long.parseLong(time.group(2))
                + 60 * Integer.parseInt(time.group(3))
                + Double.parseDouble(text.substring(time.start(4)));
        return time.group(1).isEmpty() ? seconds <= (double) maxSeconds : -seconds >= (double) minSeconds;
    }
}
