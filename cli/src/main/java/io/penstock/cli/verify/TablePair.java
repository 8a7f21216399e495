package io.penstock.cli.verify;

import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table on both sides. Its rows and keys are masked as the target has them, and spelled as the {@link HeldTable} does. */
final class TablePair {
    /** A longer cell is remembered by its SHA-256, which no shorter one can be taken for. */
    private static final int MAX_KEPT_BYTES = 31;

    private static final int MAX_BATCH_KEYS = 10_000;
    private static final int MAX_BATCH_CELLS = 100_000;

    enum Side {
        SOURCE,
        TARGET
    }

    private final TablePlan plan;
    private final MaskedSource source;
    private final HeldTable target;
    private final PlainTable atSource;

    private final int[] keyPlaces;

    TablePair(Scope scope, TablePlan plan, SourceAndTarget ends) {

        this.plan = plan;
        this.source = new MaskedSource(plan, ends.source(), ends.masker(), this::spelled);
        this.target = ends.tableOf(plan);
        this.atSource = PlainTable.ofSource(scope, plan);

        this.keyPlaces =
                plan.output().key().stream().mapToInt(Integer::intValue).toArray();
    }

    TablePlan plan() {
        return plan;
    }

    /** Returns how many keys are settled together. */
    int batchKeys() {
        return Math.min(
                MAX_BATCH_KEYS, MAX_BATCH_CELLS / plan.output().columns().size());
    }

    /** Returns how many rows there were. */
    long scan(Side side, Consumer<Row> rows) {
        AtomicLong count = new AtomicLong();
        Consumer<Row> counted = row -> {
            count.incrementAndGet();
            rows.accept(row);
        };
        if (side == Side.SOURCE) {
            source.scan(atSource, row -> counted.accept(target.ofSource(row)));
        } else {
            target.scan(counted);
        }
        return count.get();
    }

    /** Gives the rows as the source prints them. */
    void wholeRows(Consumer<Row> rows) {
        source.scan(atSource, rows);
    }

    /** Returns the rows as they are now, with their long cells cut down to digests. Two rows with one key differ from any other in every column. */
    Map<RowKey, Row> summaries(Side side, Set<RowKey> keys) {
        return summaries(side, atSource, keys);
    }

    /** Returns the {@link #summaries} of the source's rows, in the scope or not. It follows no links, and so is quick. */
    Map<RowKey, Row> summariesOfAnyRows(Set<RowKey> keys) {
        return summaries(Side.SOURCE, atSource.whole(), keys);
    }

    /** Returns a key of the source's in the form in which it is compared. */
    RowKey spelled(RowKey atSource) {
        byte[][] cells = new byte[plan.output().columns().size()][];
        Arrays.fill(cells, Row.NULL);
        Row values = atSource.values();
        IntStream.range(0, keyPlaces.length).forEach(index -> cells[keyPlaces[index]] = values.cell(index));
        return keyOf(target.ofSource(new Row(cells)));
    }

    /** Returns the keys of the rows that either side finds by these keys, and that are not the same on both. It follows no links. */
    Set<RowKey> differing(Set<RowKey> keys) {
        Map<RowKey, List<Row>> wanted = found(Side.SOURCE, plan.isChosenByLinks() ? atSource.whole() : atSource, keys);
        Map<RowKey, List<Row>> held = found(Side.TARGET, atSource, keys);
        return Stream.concat(wanted.keySet().stream(), held.keySet().stream())
                .filter(key -> !Objects.equals(wanted.get(key), held.get(key)))
                .collect(Collectors.toSet());
    }

    private Map<RowKey, List<Row>> found(Side side, PlainTable table, Set<RowKey> keys) {
        Map<RowKey, List<Row>> found = new HashMap<>();
        read(
                side,
                table,
                keys,
                (row, spelled) -> found.computeIfAbsent(keyOf(spelled), first -> new ArrayList<>())
                        .add(summary(spelled)));
        return found;
    }

    /** Returns how the job is to be told of each key that the source has a row for, in the scope or not. */
    Map<RowKey, RowKey> spellingsAtSource(Set<RowKey> keys) {
        Map<RowKey, RowKey> found = new HashMap<>();
        source.find(atSource.whole(), keys, (row, forJob) -> found.put(keyOf(target.ofSource(row)), forJob.get()));
        return found;
    }

    Set<RowKey> unreadableAtSource(List<RowKey> keys) {
        return source.unreadable(atSource, keys);
    }

    private Map<RowKey, Row> summaries(Side side, PlainTable table, Set<RowKey> keys) {
        Map<RowKey, Row> found = new HashMap<>();
        find(
                side,
                table,
                keys,
                (row, spelled) -> found.merge(
                        keyOf(spelled), summary(spelled), (one, other) -> mapCells(one, cell -> Row.ABSENT)));
        return found;
    }

    /** Gives the rows with these keys as the source prints them. */
    void wholeRows(Set<RowKey> keys, Consumer<Row> rows) {
        find(Side.SOURCE, atSource, keys, (row, spelled) -> rows.accept(row));
    }

    private void find(Side side, PlainTable table, Set<RowKey> keys, BiConsumer<Row, Row> found) {
        read(side, table, keys, (row, spelled) -> {
            if (keys.contains(keyOf(spelled))) {
                found.accept(row, spelled);
            }
        });
    }

    /** Gives each row as it was printed, and spelled. The table is what is read of the source. */
    private void read(Side side, PlainTable table, Set<RowKey> keys, BiConsumer<Row, Row> rows) {
        if (side == Side.SOURCE) {
            source.find(table, keys, (row, forJob) -> rows.accept(row, target.ofSource(row)));
        } else {
            target.find(keys, row -> rows.accept(row, row));
        }
    }

    /** Returns the keys as the target looks them up. */
    List<RowKey> onTarget(Collection<RowKey> keys) {
        return keys.stream().map(target::onTarget).toList();
    }

    /** A target's unique key can let a NULL in. */
    RowKey keyOf(Row spelled) {
        Row key = spelled.select(keyPlaces);
        if (IntStream.range(0, key.size()).anyMatch(key::isNull)) {
            throw new PenstockException(
                    ErrorCode.NO_USABLE_KEY,
                    "Cannot compare %s: a row has NULL in its key. Delete it, or give it a key."
                            .formatted(plan.name()));
        }
        return RowKey.of(plan.id(), key);
    }

    private static Row summary(Row row) {
        return mapCells(row, cell -> cell.length > MAX_KEPT_BYTES ? Digest.sha256(cell) : cell);
    }

    private static Row mapCells(Row row, UnaryOperator<byte[]> change) {
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, place -> change.apply(row.cell(place)));
        return new Row(cells);
    }
}
