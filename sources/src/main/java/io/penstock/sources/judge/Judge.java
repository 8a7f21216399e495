package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Verdict;
import io.penstock.model.table.Row;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Oracle;
import io.penstock.sources.judge.VerdictCache.Question;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives changes their verdicts, a batch at a time: from Java where that is provably the same, else from the cache,
 * else from the source. It also has the source compute the generated columns that its log leaves out.
 */
public final class Judge implements AutoCloseable {
    private final Supplier<Oracle> oracles;
    private final LongConsumer questionCounter;
    private final Map<TablePlan, Needs> needs = new HashMap<>();
    private final VerdictCache cache = new VerdictCache();
    private @Nullable Oracle oracle;

    private record Needs(int[] filterInputs, List<Integer> generated) {}

    /** @param questionCounter hears how many distinct values the source was asked about */
    public Judge(Scope scope, Supplier<Oracle> oracles, LongConsumer questionCounter) {
        this.oracles = oracles;
        this.questionCounter = questionCounter;
        for (TablePlan table : scope.tables()) {
            Filter filter = table.filter();
            int[] inputs = filter == null
                    ? new int[0]
                    : filter.inputs().stream().mapToInt(Integer::intValue).toArray();
            needs.put(table, new Needs(inputs, table.neededGeneratedColumns()));
        }
    }

    public void judge(List<RowChange> changes) {
        Map<TablePlan, List<RowChange>> byTable = new LinkedHashMap<>();
        for (RowChange change : changes) {
            if (!change.isObscure()) {
                byTable.computeIfAbsent(change.table(), table -> new ArrayList<>())
                        .add(change);
            }
        }
        byTable.forEach(this::judge);
    }

    private void judge(TablePlan table, List<RowChange> changes) {
        Needs needed = requireNonNull(needs.get(table));
        needed.generated().forEach(place -> generate(table, place, changes));
        Map<Question, List<RowChange>> open = new LinkedHashMap<>();
        for (RowChange change : changes) {
            Row after = change.after();
            // A generated cell that is still absent may have changed, so only a read-back will do.
            if (after == null || after.lacksAnyOf(needed.generated())) {
                continue;
            }
            Verdict verdict = recall(table, needed, after);
            if (verdict != null) {
                change.decide(verdict);
            } else {
                open.computeIfAbsent(question(table, needed, after), question -> new ArrayList<>())
                        .add(change);
            }
        }
        if (!open.isEmpty()) {
            ask(table, open);
        }
    }

    /** Null if the source would have to be asked. */
    private @Nullable Verdict recall(TablePlan table, Needs needed, Row row) {
        Filter filter = table.filter();
        if (filter == null) {
            return Verdict.MATCHES;
        }
        return switch (filter.condition().evaluate(row)) {
            case TRUE -> Verdict.MATCHES;
            case FALSE, NULL -> Verdict.OUTSIDE;
            case UNDECIDED ->
                row.lacksAnyOf(filter.inputs()) ? Verdict.UNKNOWN : cache.get(question(table, needed, row));
        };
    }

    private void ask(TablePlan table, Map<Question, List<RowChange>> open) {
        List<Row> examples = open.values().stream()
                .map(alike -> requireNonNull(alike.get(0).after()))
                .toList();
        Iterator<Verdict> verdicts = verdictsOn(table, examples).iterator();
        questionCounter.accept(examples.size());
        open.forEach((question, alike) -> {
            Verdict verdict = verdicts.next();
            cache.put(question, verdict);
            alike.forEach(change -> change.decide(verdict));
        });
    }

    /** One old row version must not block the log for ever: find it, and let a read-back judge the row as it is now. */
    private List<Verdict> verdictsOn(TablePlan table, List<Row> rows) {
        return oracle().judge(table, rows).orElseGet(() -> {
            if (rows.size() == 1) {
                return List.of(Verdict.UNKNOWN);
            }
            List<Verdict> verdicts = new ArrayList<>(verdictsOn(table, rows.subList(0, rows.size() / 2)));
            verdicts.addAll(verdictsOn(table, rows.subList(rows.size() / 2, rows.size())));
            return verdicts;
        });
    }

    private void generate(TablePlan table, int place, List<RowChange> changes) {
        List<Integer> inputs =
                requireNonNull(table.source().columns().get(place).generation()).inputs();
        List<RowChange> lacking = new ArrayList<>();
        List<Row> rows = new ArrayList<>();
        for (RowChange change : changes) {
            Row after = change.after();
            if (after != null && after.isAbsent(place) && !after.lacksAnyOf(inputs)) {
                lacking.add(change);
                rows.add(after);
            }
        }
        if (!rows.isEmpty()) {
            Iterator<byte[]> cells = oracle().generate(table, place, rows).iterator();
            lacking.forEach(change -> change.fill(place, cells.next()));
        }
    }

    private static Question question(TablePlan table, Needs needed, Row row) {
        return new Question(table.id(), row.select(needed.filterInputs()));
    }

    private Oracle oracle() {
        if (oracle == null) {
            oracle = oracles.get();
        }
        return oracle;
    }

    @Override
    public void close() {
        if (oracle != null) {
            oracle.close();
        }
    }
}
