package io.penstock.cli.verify;

import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads each table once on both sides, and then looks again at the keys that differed until each is settled. */
public final class Verifier {

    private static final int SOURCE = 0;
    private static final int TARGET = 1;

    /**
     * What is asked for.
     *
     * @param timeout for the job to catch up, and for a batch of keys to settle
     * @param maxKeys to name, of each kind in each table
     * @param tables those to compare; none stands for all
     */
    public record Request(boolean repair, Duration timeout, int maxKeys, Set<String> tables) {}

    /** A report is ok if every row is known to be right by now, but for those of copy-only tables. */
    public record Report(boolean ok, List<TableReport> tables, List<String> notes) {
        public long sum(ToLongFunction<TableReport> count) {
            return tables.stream().mapToLong(count).sum();
        }

        /** Adds to a report that is ok what a later look at the same tables has found. The numbers of rows stay. */
        public Report followedBy(Report later) {
            Map<String, TableReport> byName = new LinkedHashMap<>();
            Stream.concat(tables.stream(), later.tables.stream())
                    .forEach(table -> byName.merge(table.table(), table, TableReport::followedBy));
            return new Report(later.ok, List.copyOf(byName.values()), later.notes);
        }

        public List<String> staleCopies() {
            return tables.stream()
                    .filter(table -> table.copyOnly() == TableReport.Copy.STALE)
                    .map(TableReport::table)
                    .toList();
        }
    }

    private final SourceAndTarget ends;
    private final Request request;
    private final Settler settler;
    private final Repairer repairer;
    private final LinkedRepairer linkedRepairer;
    private final Path spillDirectory = Path.of(System.getProperty("java.io.tmpdir"));

    public Verifier(SourceAndTarget ends, Request request) {
        this.ends = ends;
        this.request = request;
        this.settler = new Settler(ends, request.timeout());
        this.repairer = new Repairer(ends, request.timeout());
        this.linkedRepairer = new LinkedRepairer(ends, settler, request.timeout());
    }

    /** The listener hears of each table as it is finished. */
    public Report run(Consumer<TableReport> listener) {
        if (request.repair()) {
            ends.requireRepairable();
        }
        boolean current = ends.requireCurrent(request.timeout());
        Scope scope = ends.scope();
        return run(scope, chosen(scope), Map.of(), listener, current);
    }

    /** Follows a whole run, and compares only these tables. Of one that has keys in the map, it compares only those rows. */
    Report run(Scope scope, List<TablePlan> chosen, Map<TablePlan, Set<RowKey>> keys, Consumer<TableReport> listener) {
        return run(scope, chosen, keys, listener, true);
    }

    private Report run(
            Scope scope,
            List<TablePlan> chosen,
            Map<TablePlan, Set<RowKey>> keys,
            Consumer<TableReport> listener,
            boolean current) {
        boolean cutOver = ends.isCutOver();
        List<TableReport> tables = new ArrayList<>();
        compareAll(scope, chosen, keys, listener.andThen(tables::add));
        boolean ok = tables.stream().allMatch(table -> table.differencesLeft() + table.unsettled() == 0);
        List<String> notes = new ArrayList<>();
        if (!ok && cutOver) {
            notes.add("The target has been cut over, so these may be the application's own writes.");
        } else if (!ok && !(current && ends.job().isRunning())) {
            notes.add("No job is running, so these may be changes that it has yet to apply.");
        }
        Stream.of(repairer.obstacle(), linkedRepairer.obstacle())
                .flatMap(Optional::stream)
                .filter(any -> !ok)
                .forEach(obstacle -> notes.add("Not every row could be repaired. " + obstacle));
        return new Report(ok, tables, notes);
    }

    /** Returns whether the repair has asked the job to write rows, which it then counts like the source's own changes. */
    public boolean hasMadeJobWrite() {
        return linkedRepairer.hasKeys();
    }

    /** Returns the tables by each name that a user can give. */
    static Map<String, TablePlan> tablesOf(Scope scope) {
        Map<String, TablePlan> byName = new TreeMap<>();
        for (TablePlan table : scope.tables()) {
            byName.put(table.name().toString(), table);
            byName.putIfAbsent(table.name().relativeTo(TableName.PUBLIC).toString(), table);
        }
        return byName;
    }

    /** Linked tables are repaired together, and so are reported last. */
    private void compareAll(
            Scope scope, List<TablePlan> chosen, Map<TablePlan, Set<RowKey>> keys, Consumer<TableReport> reports) {
        List<Supplier<TableReport>> linked = new ArrayList<>();
        for (TablePlan table : chosen) {
            TablePair pair = new TablePair(scope, table, ends);
            TableReport.Tally tally = new TableReport.Tally(table, request.maxKeys());
            if (table.copyOnly()) {
                reports.accept(verifyCopy(pair));
            } else if (table.isLinked() && request.repair()) {
                linkedRepairer.include(pair);
                long rows = verify(pair, keys.get(table), tally);
                linked.add(() -> {
                    linkedRepairer.outcome(pair).forEach(tally::add);
                    return tally.report(rows);
                });
            } else {
                reports.accept(tally.report(verify(pair, keys.get(table), tally)));
            }
        }
        linkedRepairer.repair();
        linked.stream().map(Supplier::get).forEach(reports);
    }

    private List<TablePlan> chosen(Scope scope) {
        return request.tables().isEmpty()
                ? scope.tables()
                : request.tables().stream()
                        .map(tablesOf(scope)::get)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
    }

    /** Returns how many rows match at the source, or how many keys were given. */
    private long verify(TablePair table, @Nullable Set<RowKey> keys, TableReport.Tally tally) {
        // Extra rows go first, since they can be in the way of the others under a unique index.
        try (SpillQueue extra = new SpillQueue(spillDirectory, 0);
                SpillQueue others = new SpillQueue(spillDirectory, 0)) {
            long rows = keys == null ? findSuspects(table, extra, others) : keys.size();
            if (keys != null) {
                keys.forEach(key -> others.add(new Element.Write(0, key, Move.NONE, null, null)));
            }
            while (extra.peek() != null || others.peek() != null) {
                List<RowKey> batch = Stream.generate(() -> extra.peek() != null ? extra.poll() : others.poll())
                        .limit(table.batchKeys())
                        .takeWhile(Objects::nonNull)
                        .map(element -> ((Element.Keyed) element).key())
                        .toList();
                settle(table, batch).forEach(tally::add);
            }
            return rows;
        }
    }

    /** No job keeps a copy-only table current, so there is nothing to wait for. It may have no key, so it is compared as a whole. */
    private TableReport verifyCopy(TablePair table) {
        BigInteger[] sums = {BigInteger.ZERO, BigInteger.ZERO};
        long rows = table.scan(TablePair.Side.SOURCE, row -> sums[SOURCE] = sums[SOURCE].add(Pairing.summand(row)));
        table.scan(TablePair.Side.TARGET, row -> sums[TARGET] = sums[TARGET].add(Pairing.summand(row)));
        TableReport.Copy copy = sums[SOURCE].equals(sums[TARGET]) ? TableReport.Copy.EQUAL : TableReport.Copy.STALE;
        if (copy == TableReport.Copy.STALE && request.repair()) {
            repairer.copyAgain(table);
            copy = TableReport.Copy.COPIED_AGAIN;
        }
        return new TableReport(table.plan().name().toString(), rows, 0, 0, 0, 0, 0, List.of(), copy);
    }

    /** Returns how many rows match at the source. */
    private long findSuspects(TablePair table, SpillQueue extra, SpillQueue others) {
        try (Pairing pairing = new Pairing(spillDirectory)) {
            long rows = table.scan(TablePair.Side.SOURCE, row -> pairing.add(SOURCE, table.keyOf(row), row));
            table.scan(TablePair.Side.TARGET, row -> pairing.add(TARGET, table.keyOf(row), row));
            pairing.forEach((key, entries) -> {
                Pairing.Entry first = entries.get(0);
                if (first.side() == TARGET
                        || !entries.equals(List.of(first, new Pairing.Entry(TARGET, first.digest())))) {
                    (first.side() == TARGET ? extra : others).add(new Element.Write(0, key, Move.NONE, null, null));
                }
            });
            return rows;
        }
    }

    private List<Difference> settle(TablePair table, List<RowKey> keys) {
        List<Suspect> found = settler.settle(table, keys);
        if (!request.repair() || found.isEmpty()) {
            return describe(table, found);
        } else if (!table.plan().isLinked()) {
            return repair(table, found);
        }
        // The job could not ask the source for such a key, and can never have known its row.
        Set<RowKey> strangers =
                table.unreadableAtSource(found.stream().map(Suspect::key).toList());
        List<Difference> differences = new ArrayList<>(describe(
                table,
                linkedRepairer.add(
                        table,
                        found.stream()
                                .filter(suspect -> !strangers.contains(suspect.key()))
                                .toList())));
        if (!strangers.isEmpty()) {
            differences.addAll(repair(
                    table,
                    found.stream()
                            .filter(suspect -> strangers.contains(suspect.key()))
                            .toList()));
        }
        return differences;
    }

    private static List<Difference> describe(TablePair table, List<Suspect> unrepaired) {
        return unrepaired.stream()
                .map(suspect -> suspect.describe(table.plan(), false))
                .toList();
    }

    private List<Difference> repair(TablePair table, List<Suspect> found) {
        repairer.repair(table, found);
        Set<RowKey> left = settler
                .settle(table, found.stream().map(Suspect::key).toList())
                .stream()
                .map(Suspect::key)
                .collect(Collectors.toSet());
        return found.stream()
                .filter(suspect -> suspect.isDifference() || left.contains(suspect.key()))
                .map(suspect -> suspect.describe(table.plan(), !left.contains(suspect.key())))
                .toList();
    }
}
