package io.penstock.cli.cutover;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Translation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One foreign key, with the target's rows that have been seen to break it. A row comes to break it only by its own change, or by its parent's. */
final class FollowedKey {
    private static final int MAX_NAMED_KEYS = 5;
    private static final int MAX_KEPT_KEYS = 10_000;
    private static final int BATCH_KEYS = 1000;

    private final SourceAndTarget ends;
    private final PlainDatabase target;
    private final TablePlan child;
    private final Reference reference;
    private final boolean declared;
    private final boolean hasKey;
    private final int[] places;
    private final PlainTable byKey;
    private final PlainTable byValue;
    private final @Nullable PlainTable partitionsAtSource;
    private final Set<RowKey> broken = new LinkedHashSet<>();
    private long brokenAndNotKept;
    private boolean mustFollowAll = true;

    /**
     * The reference is in the target's names.
     *
     * @param onlyAtSource a condition in the source's SQL, if only some of the partitions there have the key
     */
    FollowedKey(
            SourceAndTarget ends,
            TablePlan child,
            PlainTable there,
            Reference reference,
            boolean declared,
            @Nullable String onlyAtSource) {
        this.ends = ends;
        this.target = ends.target().plain();
        this.child = child;
        this.reference = reference;
        this.declared = declared;
        this.hasKey = !there.key().isEmpty();
        // The target's key can be on columns of its own.
        List<Column> columns = new ArrayList<>(there.columns());
        if (!namesOf(columns).containsAll(reference.columns())) {
            target.columns(there.name()).stream()
                    .filter(column -> !there.columns().contains(column))
                    .forEach(columns::add);
        }
        List<Integer> referring =
                reference.columns().stream().map(namesOf(columns)::indexOf).toList();
        List<Integer> identifying = hasKey ? there.key() : referring;
        this.places = identifying.stream().mapToInt(Integer::intValue).toArray();
        PlainTable dangling = target.dangling(reference, new PlainTable(there.name(), columns, there.key()));
        this.byKey = dangling.narrowed(identifying, identifying);
        this.byValue = dangling.narrowed(identifying, referring);
        this.partitionsAtSource = onlyAtSource == null
                ? null
                : new PlainTable(
                                child.name(),
                                child.output().columns(),
                                List.of(),
                                hasKey ? onlyAtSource : onlyAtSource + " AND " + child.where(),
                                null)
                        .narrowed(identifying, identifying);
    }

    TablePlan child() {
        return child;
    }

    Reference reference() {
        return reference;
    }

    /** Takes note of a change that may have touched any row of either table. */
    void doubtAll() {
        mustFollowAll = true;
    }

    void lookAtChildren(Collection<RowKey> keys) {
        lookFurther(rows -> target.find(byKey, keys, rows));
    }

    /** Looks for rows that refer to values which a row of the parent had, and may have no more. */
    void lookAtValues(PlainTable parent, Set<RowKey> values) {
        Set<RowKey> gone = new HashSet<>(values);
        target.find(parent, values, row -> gone.remove(RowKey.of(0, row)));
        if (!gone.isEmpty()) {
            lookFurther(rows -> target.find(byValue, gone, rows));
        }
    }

    /** Forgets the rows that no longer break the key. If there were too many to keep, the count stays that of the last full scan. */
    void settle() {
        if (mustFollowAll || (!hasKey && brokenAndNotKept > 0)) {
            broken.clear();
            brokenAndNotKept = 0;
            collect(rows -> target.scan(byKey, rows));
            mustFollowAll = false;
        } else if (brokenAndNotKept == 0) {
            List<RowKey> before = List.copyOf(broken);
            broken.clear();
            collect(rows -> target.find(byKey, before, rows));
        }
    }

    Optional<Dangling> dangling() {
        long rows = broken.size() + brokenAndNotKept;
        return rows == 0
                ? Optional.empty()
                : Optional.of(new Dangling(
                        child.name().toString(),
                        reference.name(),
                        reference.columns(),
                        reference.parent().toString(),
                        declared,
                        rows,
                        broken.stream()
                                .limit(MAX_NAMED_KEYS)
                                .map(key -> RowNames.ofStored(child, key))
                                .toList()));
    }

    private void lookFurther(Consumer<Consumer<Row>> query) {
        if (!hasKey) {
            mustFollowAll = true;
        } else if (!mustFollowAll && brokenAndNotKept == 0) {
            collect(query);
            // Some of the rows that were not kept may have been counted twice.
            mustFollowAll = brokenAndNotKept > 0;
        }
    }

    private void collect(Consumer<Consumer<Row>> query) {
        List<RowKey> batch = new ArrayList<>();
        Set<RowKey> asked = new HashSet<>();
        query.accept(row -> {
            RowKey key = keyOf(row);
            if (partitionsAtSource == null) {
                add(key);
            } else if (asked.size() < MAX_KEPT_KEYS ? asked.add(key) : !asked.contains(key)) {
                batch.add(key);
            }
            if (batch.size() == BATCH_KEYS) {
                addThoseOfPartitions(batch);
            }
        });
        if (!batch.isEmpty()) {
            addThoseOfPartitions(batch);
        }
    }

    /** The target need not have the source's partitions, so only the source can say which rows are in them. */
    private void addThoseOfPartitions(List<RowKey> keys) {
        Translation translation = ends.target().translation(child);
        ends.source()
                .find(
                        requireNonNull(partitionsAtSource),
                        keys.stream()
                                .map(key -> translation.fromTarget(wholeRowOf(key)))
                                .map(row -> RowKey.of(child.id(), row, places))
                                .toList(),
                        row -> add(hasKey ? translation.onTarget(keyOf(row)) : keyOf(row)));
        keys.clear();
    }

    private void add(RowKey key) {
        if (hasKey && (broken.size() < MAX_KEPT_KEYS || broken.contains(key))) {
            broken.add(key);
        } else {
            brokenAndNotKept++;
        }
    }

    private Row wholeRowOf(RowKey key) {
        byte[][] cells = new byte[child.output().columns().size()][];
        Arrays.fill(cells, Row.NULL);
        Row values = key.values();
        IntStream.range(0, places.length).forEach(index -> cells[places[index]] = values.cell(index));
        return new Row(cells);
    }

    private RowKey keyOf(Row row) {
        return RowKey.of(child.id(), row, IntStream.range(0, places.length).toArray());
    }

    private static List<String> namesOf(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
