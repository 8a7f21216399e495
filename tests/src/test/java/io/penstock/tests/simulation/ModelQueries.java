package io.penstock.tests.simulation;

import io.penstock.model.feedback.RowLookup;
import io.penstock.model.filter.Verdict;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.TrailingChunkReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Chunks, read-backs and verdicts, from what the model shows to queries at the moment. */
final class ModelQueries implements TrailingChunkReader, RowLookup, FilterEvaluator {
    private final ModelDatabase database;
    private final Random random;
    private final int longestChunk;
    private final String unjudgeable;
    private int outstanding;

    /** @param reached all that the log has given so far */
    ModelQueries(ModelEngine engine, int reached) {
        this.database = engine.database;
        this.random = engine.random;
        this.longestChunk = engine.longestChunk;
        this.unjudgeable = engine.unjudgeable;
        this.outstanding = reached;
    }

    @Override
    public boolean sees(Position reached, List<Transaction> since) {
        since.forEach(transaction -> outstanding = Math.max(outstanding, ModelPosition.numberOf(transaction)));
        return database.visible() >= outstanding;
    }

    @Override
    public Position horizon() {
        return new ModelPosition(database.head());
    }

    @Override
    public Row nextBound(TablePlan table, String wanted, Row after, long maxRows) {
        return table.copyOnly()
                ? null
                : within(table, after, null).keySet().stream()
                        .skip(random.nextInt(longestChunk))
                        .findFirst()
                        .map(key -> new Row(new byte[][] {Row.cellOf(key.toString())}))
                        .orElse(null);
    }

    @Override
    public long count(TablePlan table, Row after, Row upTo) {
        return within(table, after, upTo).size();
    }

    @Override
    public void read(TablePlan table, Row after, Row upTo, Consumer<Row> rows) {
        within(table, after, upTo).values().stream()
                .filter(row -> ModelTable.matches(ModelTable.filterOf(table), row))
                .forEach(row -> rows.accept(ModelTable.toRow(row, table.output().columnNames())));
    }

    @Override
    public void requireAsPlanned(TablePlan table) {
        database.names.require(table);
        if (!now(table).isAsPlanned(table)) {
            throw ScopeDefinition.schemaChanged(table.name(), "its types are others");
        }
    }

    /** A source may answer for fewer keys than it is asked. */
    @Override
    public Map<RowKey, Result> read(TablePlan table, List<RowKey> keys, List<Transaction> after) {
        after.forEach(transaction -> database.showUpTo(ModelPosition.numberOf(transaction)));
        requireAsPlanned(table);
        return keys.stream()
                .limit(1 + random.nextInt(2 * keys.size()))
                .collect(Collectors.toMap(key -> key, key -> find(table, key)));
    }

    private Result find(TablePlan table, RowKey key) {
        Map<String, String> row =
                now(table).rows().get(Integer.valueOf(key.values().text(0)));
        boolean hit = row != null && ModelTable.matches(ModelTable.filterOf(table), row);
        return new Result(
                hit ? ModelTable.toRow(row, table.output().columnNames()) : null, Integer.toString(database.visible()));
    }

    /** The source cannot say of some rows, and that is always so. */
    @Override
    public Optional<List<Verdict>> judge(TablePlan table, List<Row> rows) {
        int region = table.source().columnNames().indexOf(ModelTable.REGION);
        return rows.stream().anyMatch(row -> row.text(region).equals(unjudgeable))
                ? Optional.empty()
                : Optional.of(rows.stream()
                        .map(row -> ModelTable.matches(
                                        ModelTable.filterOf(table),
                                        ModelTable.toValues(row, table.source().columnNames(), Map.of()))
                                ? Verdict.MATCHES
                                : Verdict.OUTSIDE)
                        .toList());
    }

    @Override
    public List<byte[]> generate(TablePlan table, int place, List<Row> rows) {
        throw new UnsupportedOperationException("The model has no generated columns");
    }

    @Override
    public List<byte[]> canonical(Column column, Link.Wrapper form, List<byte[]> cells) {
        return cells.stream().map(ModelSearch::canonical).toList();
    }

    @Override
    public void tidy() {}

    @Override
    public void close() {}

    private ModelTable now(TablePlan table) {
        return database.table(ModelNames.tableOf(table), database.visible());
    }

    private SortedMap<Integer, Map<String, String>> within(TablePlan table, Row after, Row upTo) {
        return now(table).within(after, upTo);
    }
}
