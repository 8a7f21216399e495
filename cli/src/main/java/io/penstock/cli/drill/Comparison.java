package io.penstock.cli.drill;

import io.penstock.cli.verify.Pairing;
import io.penstock.cli.verify.PortableText;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Compares two sets of whole rows by key, in bounded memory. */
public final class Comparison implements AutoCloseable {
    private static final int MAX_KEYS_KEPT = 10_000;
    private static final int MAX_EXAMPLES = 5;
    // These say which side an entry is from.
    private static final int EXPECTED = 0;
    private static final int FOUND = 1;
    private static final int IGNORED = 2;

    private final Scope scope;
    private final Pairing pairing;
    private final Set<Long> ignoredTables = new HashSet<>();
    private final Map<RowKey, String> kept = new LinkedHashMap<>();
    private final Map<Long, BigInteger> keylessSums = new HashMap<>();
    private final Map<Long, Long> keylessRows = new HashMap<>();
    private long rows;
    private long skipped;
    private long differences;

    /**
     * What was found.
     *
     * @param skipped rows that were left out, because they have changed since
     * @param examples each names a key, and no other value
     */
    public record Result(String what, long rows, long skipped, long differences, List<String> examples) {}

    Comparison(Scope scope, Path spillDirectory) {
        this.scope = scope;
        this.pairing = new Pairing(spillDirectory);
    }

    void expect(TablePlan table, Row row) {
        add(EXPECTED, table, row);
    }

    void find(TablePlan table, Row row) {
        add(FOUND, table, row);
    }

    /** A table can have come into the backup since the rows that are compared. */
    void ignore(RowKey key) {
        if (!scope.has(key.table())) {
            return;
        }
        pairing.add(
                IGNORED,
                RowKey.of(
                        key.table(),
                        PortableText.of(scope.table(key.table()).output().keyColumns(), key.values())),
                key.values());
    }

    void ignoreTable(long table) {
        ignoredTables.add(table);
    }

    /** The place is where the found rows came from. */
    Result finish(String what, String place) {
        return finish(what, place, key -> true);
    }

    /** Counts only the differences of the keys that are suspected. */
    Result finish(String what, String place, Predicate<RowKey> suspected) {
        pairing.forEach((key, entries) -> {
            Row[] sides = new Row[IGNORED + 1];
            entries.forEach(entry -> sides[entry.side()] = entry.digest());
            compare(key, sides, place, suspected);
        });
        keylessRows.forEach((table, count) -> compareKeyless(table, count, place));
        return new Result(
                what,
                rows,
                skipped,
                differences,
                kept.entrySet().stream()
                        .limit(MAX_EXAMPLES)
                        .map(found -> {
                            TablePlan table = scope.table(found.getKey().table());
                            return "%s of %s %s"
                                    .formatted(
                                            table.output().key().isEmpty()
                                                    ? "A row"
                                                    : RowNames.ofStored(table, found.getKey()),
                                            table.name(),
                                            found.getValue());
                        })
                        .toList());
    }

    /** After {@link #finish}, accepts each key that differed, or every key if those are too many to remember. */
    Predicate<RowKey> differing() {
        return differences > kept.size() ? key -> true : kept::containsKey;
    }

    @Override
    public void close() {
        pairing.close();
    }

    private void compare(RowKey key, Row[] entries, String place, Predicate<RowKey> suspected) {
        Row expected = entries[EXPECTED];
        Row found = entries[FOUND];
        if (entries[IGNORED] != null || ignoredTables.contains(key.table())) {
            skipped += expected == null ? 0 : 1;
            return;
        }
        rows++;
        if ((expected == null || !expected.equals(found)) && suspected.test(key)) {
            differences++;
            if (kept.size() < MAX_KEYS_KEPT) {
                kept.put(
                        key,
                        (found == null
                                        ? "is missing from the "
                                        : expected == null ? "is only in the " : "differs in the ")
                                + place);
            }
        }
    }

    private void compareKeyless(long table, long count, String place) {
        if (ignoredTables.contains(table)) {
            skipped += count;
            return;
        }
        rows += count;
        if (!BigInteger.ZERO.equals(keylessSums.get(table))) {
            differences++;
            kept.put(new RowKey(table, new byte[0]), "differs in the " + place);
        }
    }

    private void add(int side, TablePlan table, Row row) {
        Row byValue = PortableText.of(table.output().columns(), row);
        if (table.output().key().isEmpty()) {
            BigInteger digest = Pairing.summand(byValue);
            keylessSums.merge(table.id(), side == EXPECTED ? digest : digest.negate(), BigInteger::add);
            keylessRows.merge(table.id(), side == EXPECTED ? 1L : 0L, Long::sum);
        } else {
            pairing.add(side, table.keyOfOutputRow(byValue), byValue);
        }
    }
}
