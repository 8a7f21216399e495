package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.Counter;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetAudit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets the target's sequences and AUTO_INCREMENT counters. One is never set back, so this can be done again. */
public final class Counters {
    /** The next value is null if the source fills the column in and the target does not. */
    public record Setting(
            String table, String column, @Nullable BigInteger next) {}

    private Counters() {}

    /** The statements that a cutover would ask for. A pipeline that is never cut over does without them. */
    public static List<String> missingGrants(PipelineScope block, Scope scope) {
        Set<String> grants = new LinkedHashSet<>();
        try (PlainDatabase source = Engines.openPlainSource(block.source());
                TargetAudit target = block.targetEngine().openAudit()) {
            for (TablePlan table : scope.tables()) {
                TableName there = target.nameOf(table.name(), table);
                grants.addAll(missingGrants(source, table.name(), false));
                if (!target.plain().columns(there).isEmpty()) {
                    grants.addAll(missingGrants(target.plain(), there, true));
                }
            }
        }
        return List.copyOf(grants);
    }

    private static List<String> missingGrants(PlainDatabase database, TableName table, boolean onTarget) {
        Findings findings = new Findings();
        database.counters(table).forEach(counter -> findings.attempt(() -> counter.requireGrants(onTarget)));
        return findings.problems().stream()
                .map(problem -> "on the %s: %s".formatted(onTarget ? "target" : "source", problem.fix()))
                .toList();
    }

    static List<Setting> set(SourceAndTarget ends, TablePlan table) {
        PlainDatabase target = ends.target().writablePlain();
        TableName there = ends.target().nameOf(table.name(), table);
        List<Counter> atSource = ends.source().counters(table.name());
        List<Counter> atTarget = target.counters(there);
        List<Setting> settings = new ArrayList<>();
        for (String column : table.output().columnNames()) {
            List<Counter> from = of(column, atSource);
            List<Counter> to = of(column, atTarget);
            for (Counter counter : to) {
                counter.requireGrants(true);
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
