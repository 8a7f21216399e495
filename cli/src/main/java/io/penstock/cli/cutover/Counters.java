package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.Counter;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.Counts;
import io.penstock.model.error.Findings;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.TargetSettings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets the target's sequences and AUTO_INCREMENT counters. One is never set back, so this can be done again. */
public final class Counters {
    /**
     * What was done for a column, or for a sequence by itself.
     *
     * @param table the sequence's name if the column is null
     * @param next null if the source fills the column in and the target does not
     */
    public record Setting(
            String table, @Nullable String column, @Nullable BigInteger next) {}

    /** A column's counters on both sides. The source has one on each shard. */
    private record OfColumn(TablePlan table, int place, List<Counter> from, List<Counter> to) {
        String name() {
            return table.output().columnNames().get(place);
        }
    }

    private record ByName(Counter from, Counter to) {}

    private record Place(TablePlan table, int place, boolean descends) {}

    private final PlainDatabase source;
    private final TargetAudit target;
    private final Predicate<Counter> isReadable;
    private final Scope scope;

    /** The furthest value in each column whose extreme no key's index gives. It is found once, and then kept up with the rows that change. */
    private final Map<Place, List<BigInteger>> furthest = new HashMap<>();

    Counters(SourceAndTarget ends, Scope scope) {
        this(ends.source(), ends.target(), scope, any -> true);
    }

    /** @param isReadable says which of the source's counters are asked */
    private Counters(PlainDatabase source, TargetAudit target, Scope scope, Predicate<Counter> isReadable) {
        this.source = source;
        this.target = target;
        this.scope = scope;
        this.isReadable = isReadable;
    }

    /** Where the account may not read the source's counter, the target's goes on after its own rows. Returns lines for people. */
    public static List<String> setAfterCopy(PipelineScope block, Scope scope) {
        try (PlainDatabase source = Engines.openPlainSource(block.source());
                TargetAudit target = block.targetEngine().openAudit()) {
            List<Setting> settings = new Counters(
                            source,
                            target,
                            scope,
                            counter -> missingGrants(List.of(counter), false).isEmpty())
                    .set();
            long set =
                    settings.stream().filter(setting -> setting.next() != null).count();
            List<String> lines = new ArrayList<>();
            if (set > 0) {
                lines.add(set == 1 ? "Set 1 sequence or counter." : "Set %d sequences and counters.".formatted(set));
            }
            if (set < settings.size()) {
                lines.add(
                        "The target does not number the new rows of %s. `create: full` gives created tables their sequences."
                                .formatted(settings.stream()
                                                .filter(setting -> setting.next() == null)
                                                .findFirst()
                                                .orElseThrow()
                                                .table()
                                        + (settings.size() - set > 1 ? " and of others" : "")));
            }
            return lines;
        }
    }

    /** A backup has no counters, so each goes on after the restored rows. Returns a line for people, if any was set. */
    public static Optional<String> setAfterRestore(TargetSettings settings, Scope scope) {
        long set = 0;
        try (TargetAudit target = Engines.target(settings).openAudit()) {
            for (TablePlan table : scope.tables()) {
                TableName there = target.nameOf(table.name(), table);
                List<Counter.Use> uses = target.writablePlain().counters(there);
                for (Column column : table.output().columns()) {
                    for (Counter counter : holdsNumbers(column) ? of(column.name(), uses) : List.<Counter>of()) {
                        target.plain()
                                .extremes(there, column.name(), counter.descends())
                                .forEach(used -> counter.advanceTo(after(used, counter)));
                        set++;
                    }
                }
            }
        }
        return set == 0
                ? Optional.empty()
                : Optional.of("Set %s to go on after the restored rows.".formatted(Counts.of(set, "counter")));
    }

    private static BigInteger after(BigInteger used, Counter counter) {
        return used.add(BigInteger.valueOf(counter.descends() ? -1 : 1));
    }

    /** Returns the statements that a cutover would ask for. A pipeline that is never cut over does without them. */
    public static List<String> missingGrants(PipelineScope block, Scope scope) {
        Set<String> grants = new LinkedHashSet<>();
        try (PlainDatabase source = Engines.openPlainSource(block.source());
                TargetAudit target = block.targetEngine().openAudit()) {
            List<Counter> from = new ArrayList<>();
            List<Counter> to = new ArrayList<>();
            for (TablePlan table : scope.tables()) {
                TableName there = target.nameOf(table.name(), table);
                source.counters(table.name()).forEach(use -> from.add(use.counter()));
                if (!target.plain().columns(there).isEmpty()) {
                    target.plain().counters(there).forEach(use -> to.add(use.counter()));
                }
            }
            for (ByName pair : sequences(source, target, target.plain(), scope)) {
                from.add(pair.from());
                to.add(pair.to());
            }
            grants.addAll(missingGrants(from, false));
            grants.addAll(missingGrants(to, true));
        }
        return List.copyOf(grants);
    }

    private static List<String> missingGrants(List<Counter> counters, boolean onTarget) {
        Findings findings = new Findings();
        counters.forEach(counter -> findings.attempt(() -> counter.requireGrants(onTarget)));
        return findings.problems().stream()
                .map(problem -> "on the %s: %s".formatted(onTarget ? "target" : "source", problem.fix()))
                .toList();
    }

    /** Refuses an account that could not set them, and does the reading that grows with the rows. */
    void prepare() {
        for (OfColumn column : columns()) {
            for (Counter counter : column.to()) {
                counter.requireGrants(true);
                column.from().forEach(from -> from.requireGrants(false));
                usedOnTarget(column, counter);
            }
        }
        for (ByName pair : sequences(source, target, target.plain(), scope)) {
            pair.from().requireGrants(false);
            pair.to().requireGrants(true);
        }
    }

    /** Returns a difference for each column that the target would number in other steps. */
    List<SchemaDifference> differences() {
        List<SchemaDifference> found = new ArrayList<>();
        for (OfColumn column : columns()) {
            if (column.from().isEmpty() || column.to().size() != 1) {
                continue;
            }
            long wanted = column.from().get(0).increment();
            Counter has = column.to().get(0);
            TableName sequence = has.sequence();
            if (has.increment() != wanted) {
                found.add(new SchemaDifference(
                        "The target counts %s of %s in steps of %d, and the source in steps of %d."
                                .formatted(column.name(), column.table().name(), has.increment(), wanted),
                        sequence == null
                                ? null
                                : "ALTER SEQUENCE %s INCREMENT BY %d;"
                                        .formatted(target.plain().quote(sequence), wanted)));
            }
        }
        return found;
    }

    void lookAt(TablePlan table, Set<RowKey> keys) {
        furthest.forEach((place, values) -> {
            if (place.table() == table) {
                PlainTable there = target.tableOf(table);
                target.plain().find(there.narrowed(List.of(place.place()), there.key()), keys, row -> {
                    String text = row.text(0);
                    if (text != null && Character.isDigit(text.charAt(text.length() - 1))) {
                        BigInteger value = new BigDecimal(text)
                                .setScale(0, place.descends() ? RoundingMode.CEILING : RoundingMode.FLOOR)
                                .toBigInteger();
                        BigInteger now =
                                values.stream().reduce(value, place.descends() ? BigInteger::min : BigInteger::max);
                        values.clear();
                        values.add(now);
                    }
                });
            }
        });
    }

    void doubtAll(TablePlan table) {
        furthest.keySet().removeIf(place -> place.table() == table);
    }

    List<Setting> set() {
        List<Setting> settings = new ArrayList<>();
        List<List<@Nullable TableName>> paired = new ArrayList<>();
        for (OfColumn column : columns()) {
            for (Counter counter : column.to()) {
                // Rows can have been given their values by hand, or by something that we cannot see, such as a Vitess
                // sequence.
                Stream<BigInteger> unused = Stream.concat(
                                usedAtSource(column, counter).stream(), usedOnTarget(column, counter).stream())
                        .map(used -> after(used, counter));
                BigInteger next = Stream.concat(column.from().stream().map(Counter::next), unused)
                        .reduce(counter::further)
                        .map(counter::advanceTo)
                        .orElseGet(counter::next);
                settings.add(new Setting(column.table().name().toString(), column.name(), next));
                column.from().forEach(from -> paired.add(Arrays.asList(from.sequence(), counter.sequence())));
            }
            if (column.to().isEmpty()) {
                settings.add(new Setting(column.table().name().toString(), column.name(), null));
            }
        }
        for (ByName pair : sequences(source, target, target.writablePlain(), scope)) {
            if (isReadable.test(pair.from())
                    && !paired.contains(
                            Arrays.asList(pair.from().sequence(), pair.to().sequence()))) {
                settings.add(new Setting(
                        String.valueOf(pair.to().sequence()),
                        null,
                        pair.to().advanceTo(pair.from().next())));
            }
        }
        return settings;
    }

    /** Returns the columns that have a counter on either side. */
    private List<OfColumn> columns() {
        List<OfColumn> columns = new ArrayList<>();
        for (TablePlan table : scope.tables()) {
            List<Counter.Use> atSource = source.counters(table.name()).stream()
                    .filter(use -> isReadable.test(use.counter()))
                    .toList();
            List<Counter.Use> onTarget = target.writablePlain().counters(target.nameOf(table.name(), table));
            List<String> names = table.output().columnNames();
            for (int place = 0; place < names.size(); place++) {
                OfColumn column =
                        new OfColumn(table, place, of(names.get(place), atSource), of(names.get(place), onTarget));
                if (!column.from().isEmpty() || !column.to().isEmpty()) {
                    columns.add(column);
                }
            }
        }
        return columns;
    }

    /** Returns the source's sequences that the target has too. */
    private static List<ByName> sequences(PlainDatabase source, TargetAudit audit, PlainDatabase target, Scope scope) {
        Map<TableName, Counter> onTarget = new HashMap<>();
        target.sequences(scope.tables().stream()
                        .map(table -> audit.nameOf(table.name(), table))
                        .toList())
                .forEach(counter -> onTarget.put(Objects.requireNonNull(counter.sequence()), counter));
        List<ByName> pairs = new ArrayList<>();
        for (Counter from : onTarget.isEmpty() || scope.tables().isEmpty()
                ? List.<Counter>of()
                : source.sequences(scope.tables().stream().map(TablePlan::name).toList())) {
            Counter to = onTarget.get(audit.nameOf(
                    Objects.requireNonNull(from.sequence()), scope.tables().get(0)));
            if (to != null) {
                pairs.add(new ByName(from, to));
            }
        }
        return pairs;
    }

    private List<BigInteger> usedAtSource(OfColumn column, Counter counter) {
        // A masked column's real values are not the target's. An unreadable counter must not cost a scan.
        return holdsNumbers(column)
                        && column.table().concealment().maskOf(column.name()) == null
                        && source.counters(column.table().name()).stream()
                                .noneMatch(use -> use.column().equalsIgnoreCase(column.name()))
                ? source.extremes(column.table().name(), column.name(), counter.descends())
                : List.of();
    }

    private List<BigInteger> usedOnTarget(OfColumn column, Counter counter) {
        TablePlan table = column.table();
        Place place = new Place(table, column.place(), counter.descends());
        List<BigInteger> values = furthest.get(place);
        if (values == null && holdsNumbers(column)) {
            values = new ArrayList<>(
                    target.plain().extremes(target.nameOf(table.name(), table), column.name(), counter.descends()));
            if (table.output().key().indexOf(column.place()) != 0) {
                furthest.put(place, values);
            }
        }
        return values == null ? List.of() : values;
    }

    private static List<Counter> of(String column, List<Counter.Use> uses) {
        return uses.stream()
                .filter(use -> use.column().equalsIgnoreCase(column))
                .map(Counter.Use::counter)
                .toList();
    }

    /** A default can make text of a sequence's number. */
    private static boolean holdsNumbers(OfColumn column) {
        return holdsNumbers(column.table().output().columns().get(column.place()));
    }

    private static boolean holdsNumbers(Column column) {
        PortableType.Family family = column.portable().family();
        return family == PortableType.Family.INTEGER || family == PortableType.Family.DECIMAL;
    }
}
