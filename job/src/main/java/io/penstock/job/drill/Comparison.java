package io.penstock.job.drill;

import io.penstock.backup.Route;
import io.penstock.model.Binary;
import io.penstock.model.Digest;
import io.penstock.model.stream.Element.Write;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.Row;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two sets of whole rows by key, in bounded memory: keys and digests go to disk, in parts that are then compared one at a time. */
public final class Comparison implements AutoCloseable {
    private static final int ROWS_PER_PART = 200_000;
    private static final int MAX_PARTS = 256;
    private static final int MAX_KEYS_KEPT = 10_000;
    private static final int MAX_EXAMPLES = 5;
    // The side that an entry is from.
    private static final int EXPECTED = 0;
    private static final int FOUND = 1;
    private static final int IGNORED = 2;

    private final Scope scope;
    private final List<SpillQueue> parts;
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

    /** The route tells about how many rows there will be. */
    Comparison(Scope scope, Route route, Path spillDirectory) {
        long estimate = route.base().manifest().totals().rows()
                + (route.last().window() - route.base().window() + 1) * (ROWS_PER_PART / 2);
        this.scope = scope;
        this.parts = Stream.generate(() -> new SpillQueue(spillDirectory, 0))
                .limit(Math.min(MAX_PARTS, 1 + estimate / ROWS_PER_PART))
                .toList();
    }

    void expect(TablePlan table, Row row) {
        add(EXPECTED, table, row);
    }

    void find(TablePlan table, Row row) {
        add(FOUND, table, row);
    }

    void ignore(RowKey key) {
        add(
                IGNORED,
                RowKey.of(
                        key.table(),
                        PortableText.of(scope.table(key.table()).output().keyColumns(), key.values())),
                null);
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
        for (SpillQueue part : parts) {
            Map<RowKey, Write[]> sides = new HashMap<>();
            for (Write entry = (Write) part.poll(); entry != null; entry = (Write) part.poll()) {
                sides.computeIfAbsent(entry.key(), key -> new Write[IGNORED + 1])[(int) entry.sequence()] = entry;
            }
            sides.forEach((key, entries) -> compare(key, entries, place, suspected));
        }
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
                                            table.output().key().isEmpty() ? "A row" : table.describe(found.getKey()),
                                            table.name(),
                                            found.getValue());
                        })
                        .toList());
    }

    /** After {@link #finish}: true for each key that differed; and for every key, if they are too many to remember. */
    Predicate<RowKey> differing() {
        return differences > kept.size() ? key -> true : kept::containsKey;
    }

    @Override
    public void close() {
        parts.forEach(SpillQueue::close);
    }

    private void compare(RowKey key, Write[] entries, String place, Predicate<RowKey> suspected) {
        Write expected = entries[EXPECTED];
        Write found = entries[FOUND];
        if (entries[IGNORED] != null || ignoredTables.contains(key.table())) {
            skipped += expected == null ? 0 : 1;
            return;
        }
        rows++;
        if ((expected == null || found == null || !Objects.equals(expected.row(), found.row()))
                && suspected.test(key)) {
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
            // Sums of digests do not depend on the rows' order, and count each duplicate.
            BigInteger digest = new BigInteger(1, digest(byValue).cell(0));
            keylessSums.merge(table.id(), side == EXPECTED ? digest : digest.negate(), BigInteger::add);
            keylessRows.merge(table.id(), side == EXPECTED ? 1L : 0L, Long::sum);
        } else {
            add(side, table.keyOfOutputRow(byValue), digest(byValue));
        }
    }

    private void add(int side, RowKey key, @Nullable Row digest) {
        parts.get(Math.floorMod(key.hashCode(), parts.size())).add(new Write(side, key, Move.NONE, digest, null));
    }

    private static Row digest(Row row) {
        try {
            return new Row(new byte[][] {Digest.sha256(Binary.toBytes(row, Row::write))});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
