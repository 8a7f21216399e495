package io.penstock.cli.verify;

import com.fasterxml.jackson.annotation.JsonValue;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What was found in one table. The counts of differences include the repaired ones.
 *
 * @param rows how many matched at the source
 * @param keys the first few of the differences
 * @param copyOnly null for a table that is kept current
 */
public record TableReport(
        String table,
        long rows,
        long missing,
        long extra,
        long different,
        long unsettled,
        long repaired,
        List<Difference> keys,
        @Nullable Copy copyOnly) {
    /** How a copy-only table stands. */
    public enum Copy {
        EQUAL,
        STALE,
        COPIED_AGAIN;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** Returns how many differences are known to be there still. */
    public long differencesLeft() {
        return missing + extra + different - repaired;
    }

    TableReport followedBy(TableReport later) {
        return new TableReport(
                table,
                rows,
                missing + later.missing,
                extra + later.extra,
                different + later.different,
                unsettled + later.unsettled,
                repaired + later.repaired,
                Stream.concat(keys.stream(), later.keys.stream()).toList(),
                later.copyOnly == Copy.EQUAL ? copyOnly : later.copyOnly);
    }

    /** Adds up a table's differences. */
    static final class Tally {
        private final TablePlan table;
        private final int maxKeys;
        private final long[] counts = new long[Difference.Kind.values().length];
        private final List<Difference> keys = new ArrayList<>();
        private long repaired;

        Tally(TablePlan table, int maxKeys) {
            this.table = table;
            this.maxKeys = maxKeys;
        }

        @SuppressWarnings("EnumOrdinal")
        void add(Difference difference) {
            repaired += difference.repaired() ? 1 : 0;
            if (++counts[difference.kind().ordinal()] <= maxKeys) {
                keys.add(difference);
            }
        }

        TableReport report(long rows) {
            keys.sort(Comparator.comparing(Difference::kind)
                    .thenComparing(difference -> difference.key().length())
                    .thenComparing(Difference::key));
            return new TableReport(
                    table.name().toString(),
                    rows,
                    counts[0],
                    counts[1],
                    counts[2],
                    counts[3],
                    repaired,
                    List.copyOf(keys),
                    null);
        }
    }
}
