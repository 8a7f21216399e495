package io.penstock.job.cutover;

import io.penstock.dialects.plain.Counter;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.job.verify.Ends;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets the target's sequences and AUTO_INCREMENT counters. One is never set back, so this can be done again. */
public final class Counters {
    /** The next value is null if the source fills the column in and the target does not. */
    public record Setting(
            String table, String column, @Nullable BigInteger next) {}

    private Counters() {}

    static List<Setting> set(Ends ends, TablePlan table) {
        PlainDatabase target = ends.target().writablePlain();
        TableName there = ends.target().nameOf(table.name(), table);
        List<Counter> atSource = ends.source().counters(table.name());
        List<Counter> atTarget = target.counters(there);
        List<Setting> settings = new ArrayList<>();
        for (String column : table.output().columnNames()) {
            List<Counter> from = of(column, atSource);
            List<Counter> to = of(column, atTarget);
            for (Counter counter : to) {
                boolean down = counter.descends();
                List<BigInteger> wanted =
                        new ArrayList<>(from.stream().map(Counter::next).toList());
                // Rows can have been given their values by hand, or by something that we cannot see, such as a Vitess
                // sequence.
                if (holdsNumbers(table, column)) {
                    (from.isEmpty()
                                    ? ends.source().extremes(table.name(), column, down)
                                    : target.extremes(there, column, down))
                            .forEach(used -> wanted.add(used.add(BigInteger.valueOf(down ? -1 : 1))));
                }
                BigInteger now = counter.next();
                BigInteger next = wanted.stream().reduce(now, down ? BigInteger::min : BigInteger::max);
                if (!next.equals(now)) {
                    counter.restartAt(next);
                }
                settings.add(new Setting(table.name().toString(), column, next));
            }
            if (to.isEmpty() && !from.isEmpty()) {
                settings.add(new Setting(table.name().toString(), column, null));
            }
        }
        return settings;
    }

    private static List<Counter> of(String column, List<Counter> counters) {
        return counters.stream()
                .filter(counter -> counter.column().equalsIgnoreCase(column))
                .toList();
    }

    /** A default can make text of a sequence's number. */
    private static boolean holdsNumbers(TablePlan table, String column) {
        PortableType.Family family = table.output()
                .columns()
                .get(table.output().columnNames().indexOf(column))
                .portable()
                .family();
        return family == PortableType.Family.INTEGER || family == PortableType.Family.DECIMAL;
    }
}
