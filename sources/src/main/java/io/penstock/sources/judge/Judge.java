package io.penstock.sources.judge;

import static java.util.Objects.requireNonNull;

import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Truth;
import io.penstock.model.filter.Verdict;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.judge.VerdictCache.Question;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives changes their verdicts, a batch at a time: from Java where that is provably the same, else from the cache,
 * else from the source. Both images are always judged, so that a replay drops exactly the changes that the first pass
 * dropped. It also has the source compute the generated columns that its log leaves out.
 */
public final class Judge implements AutoCloseable {
    private final Supplier<FilterEvaluator> evaluators;
    private final LongConsumer questionCounter;
    private final Map<TablePlan, Needs> needs = new HashMap<>();
    private final Map<TablePlan, LinkedRows> linked = new HashMap<>();
    private final VerdictCache cache = new VerdictCache();
    private @Nullable FilterEvaluator evaluator;
    private @Nullable Needs lastNeeds;

    private record Needs(TablePlan table, int[] filterInputs, List<Integer> generated) {
        static Needs of(TablePlan table) {
            Filter filter = table.filter();
            return new Needs(
                    table,
                    filter == null
                            ? new int[0]
                            : filter.inputs().stream()
                                    .mapToInt(Integer::intValue)
                                    .toArray(),
                    table.neededGeneratedColumns());
        }
    }

    /** A question for the source: a row that poses it, and whoever waits for the answer. */
    private record Open(Row example, List<Consumer<Verdict>> listeners) {}

    /** @param questionCounter hears how many distinct values the source was asked about */
    public Judge(Supplier<FilterEvaluator> evaluators, LongConsumer questionCounter) {
        this.evaluators = evaluators;
        this.questionCounter = questionCounter;
    }

    /** Returns whether the filter alone decides, and is known to fail the row without a question to the source. */
    public boolean knowsOutside(TablePlan table, Row row) {
        Needs needed = needsOf(table);
        return !table.isLinked() && needed.generated().isEmpty() && known(needed, row) == Verdict.OUTSIDE;
    }

    /** Gives the change its verdicts, and returns true, if that takes no question to the source. */
    public boolean judgeAtOnce(RowChange change) {
        Needs needed = needsOf(change.table());
        if (change.isUncertain()
                || change.table().isLinked()
                || !needed.generated().isEmpty()) {
            return false;
        }
        Row before = change.before();
        Row after = change.after();
        Verdict earlier = before == null ? Verdict.UNKNOWN : known(needed, before);
        Verdict now = after == null ? Verdict.UNKNOWN : known(needed, after);
        if (earlier == null || now == null) {
            return false;
        }
        change.decideBefore(earlier);
        change.decide(now);
        return true;
    }

    public void judge(List<RowChange> changes) {
        Map<TablePlan, List<RowChange>> byTable = new LinkedHashMap<>();
        for (RowChange change : changes) {
            if (!change.isUncertain() || change.table().isLinked()) {
                byTable.computeIfAbsent(change.table(), table -> new ArrayList<>())
                        .add(change);
            }
        }
        byTable.forEach(this::judge);
    }

    private void judge(TablePlan table, List<RowChange> all) {
        Needs needed = needsOf(table);
        List<RowChange> changes = table.isLinked()
                ? all.stream().filter(change -> !change.isUncertain()).toList()
                : all;
        needed.generated().forEach(place -> generate(table, place, changes));
        decideAll(table, changes, !table.isLinked(), RowChange::decide);
        if (table.isLinked()) {
            LinkedRows rows = linked.computeIfAbsent(table, LinkedRows::new);
            Optional.ofNullable(rows.starting())
                    .ifPresent(starting -> decideAll(starting, changes, false, RowChange::decideStarts));
            rows.describe(all, this::evaluator);
        }
    }

    private void decideAll(
            TablePlan table, List<RowChange> changes, boolean withOldRows, BiConsumer<RowChange, Verdict> listener) {
        Needs needed = needsOf(table);
        Map<Question, Open> open = new LinkedHashMap<>();
        for (RowChange change : changes) {
            Row before = change.before();
            Row after = change.after();
            if (before != null && withOldRows) {
                decide(table, needed, before, change::decideBefore, open);
            }
            // A generated cell that is still absent may have changed, so only a read-back will do.
            if (after != null && !after.lacksAnyOf(needed.generated())) {
                decide(table, needed, after, verdict -> listener.accept(change, verdict), open);
            }
        }
        if (!open.isEmpty()) {
            ask(table, open);
        }
    }

    /** Gives the verdict at once, unless the source has to be asked. */
    private void decide(TablePlan table, Needs needed, Row row, Consumer<Verdict> listener, Map<Question, Open> open) {
        Verdict verdict = known(needed, row);
        if (verdict != null) {
            listener.accept(verdict);
        } else {
            open.computeIfAbsent(
                            new Question(table, row.select(needed.filterInputs())),
                            unknown -> new Open(row, new ArrayList<>()))
                    .listeners()
                    .add(listener);
        }
    }

    /** Returns null if only the source can tell. */
    private @Nullable Verdict known(Needs needed, Row row) {
        Filter filter = needed.table().filter();
        Truth truth = filter == null ? Truth.TRUE : filter.condition().evaluate(row);
        if (filter == null || truth != Truth.UNDECIDED) {
            return truth == Truth.TRUE ? Verdict.MATCHES : Verdict.OUTSIDE;
        }
        for (int place : needed.filterInputs()) {
            if (row.isAbsent(place)) {
                return Verdict.UNKNOWN;
            }
        }
        return cache.get(new Question(needed.table(), row.select(needed.filterInputs())));
    }

    @SuppressWarnings("ReferenceEquality") // A plan equals only itself.
    private Needs needsOf(TablePlan table) {
        if (lastNeeds == null || lastNeeds.table() != table) {
            lastNeeds = needs.computeIfAbsent(table, Needs::of);
        }
        return lastNeeds;
    }

    private void ask(TablePlan table, Map<Question, Open> open) {
        Iterator<Verdict> verdicts = verdictsOn(
                        table, open.values().stream().map(Open::example).toList())
                .iterator();
        questionCounter.accept(open.size());
        open.forEach((question, waiting) -> {
            Verdict verdict = verdicts.next();
            cache.put(question, verdict);
            waiting.listeners().forEach(listener -> listener.accept(verdict));
        });
    }

    /** One old row version must not block the log for ever: find it, and let a read-back judge the row as it is now. */
    private List<Verdict> verdictsOn(TablePlan table, List<Row> rows) {
        return evaluator().judge(table, rows).orElseGet(() -> {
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
            Iterator<byte[]> cells = evaluator().generate(table, place, rows).iterator();
            lacking.forEach(change -> change.fill(place, cells.next()));
        }
    }

    private FilterEvaluator evaluator() {
        if (evaluator == null) {
            evaluator = evaluators.get();
        }
        return evaluator;
    }

    @Override
    public void close() {
        if (evaluator != null) {
            evaluator.close();
        }
    }
}
