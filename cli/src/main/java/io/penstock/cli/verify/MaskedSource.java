package io.penstock.cli.verify;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.functions.mask.Masker;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Reads a source's table as its destinations should have it. The keys that it is asked for are masked too. */
final class MaskedSource {
    private static final int MAX_REMEMBERED_KEYS = 200_000;

    private final TablePlan plan;
    private final PlainDatabase source;
    private final PlainTable keysOnly;
    private final Masker masker;
    private final UnaryOperator<RowKey> spelling;
    private final Map<RowKey, RowKey> found = new HashMap<>();

    /** @param spelling gives a masked key the form in which it is asked for */
    MaskedSource(TablePlan plan, PlainDatabase source, Masker masker, UnaryOperator<RowKey> spelling) {
        this.plan = plan;
        this.source = source;
        this.masker = masker;
        this.spelling = spelling;
        this.keysOnly = new PlainTable(
                        plan.name(), plan.output().columns(), plan.output().key())
                .narrowed(List.of(), plan.output().key());
    }

    void scan(PlainTable table, Consumer<Row> rows) {
        source.scan(table, row -> rows.accept(masker.row(plan, row)));
    }

    /** The listener gets each row masked, with its key in the form in which a target may hold it for the job. */
    void find(PlainTable table, Collection<RowKey> keys, BiConsumer<Row, Supplier<RowKey>> rows) {
        source.find(
                table,
                realKeys(keys).values(),
                row -> rows.accept(masker.row(plan, row), () -> masker.seal(plan, plan.keyOfOutputRow(row))));
    }

    /** Returns the keys that the job could not ask the source for. */
    Set<RowKey> unreadable(PlainTable table, List<RowKey> keys) {
        Map<RowKey, RowKey> real = realKeys(keys);
        Set<RowKey> unreadable = source.unreadable(table, List.copyOf(real.values()));
        return keys.stream()
                .filter(key -> !real.containsKey(key) || unreadable.contains(real.get(key)))
                .collect(Collectors.toSet());
    }

    /** Where a mask cannot be undone, only a look at all of the source's keys tells which has it. A key that none has is left out. */
    private Map<RowKey, RowKey> realKeys(Collection<RowKey> keys) {
        if (found.size() > MAX_REMEMBERED_KEYS) {
            found.clear();
        }
        Map<RowKey, RowKey> real = new LinkedHashMap<>();
        Set<RowKey> unknown = new HashSet<>();
        for (RowKey key : keys) {
            masker.reveal(plan, key)
                    .or(() -> Optional.ofNullable(found.get(key)))
                    .ifPresentOrElse(known -> real.put(key, known), () -> unknown.add(key));
        }
        if (!unknown.isEmpty()) {
            source.scan(keysOnly, cells -> {
                RowKey key = RowKey.of(plan.id(), cells);
                RowKey masked = spelling.apply(masker.key(plan, key));
                if (unknown.contains(masked)) {
                    found.put(masked, key);
                    real.put(masked, key);
                }
            });
        }
        return real;
    }
}
