package io.penstock.tests.simulation;

import io.penstock.model.feedback.RowSearch;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Facts;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TablePlan;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The linker's queries. A snapshot is what the model showed when it was begun. */
final class ModelSearch implements RowSearch {
    private final ModelDatabase database;
    private final Random random;

    ModelSearch(ModelEngine engine) {
        this.database = engine.database;
        this.random = engine.random;
    }

    /** It is no number, so that a query which was given it in place of a value would fail. */
    static byte[] canonical(byte[] cell) {
        return Row.cellOf("#" + Math.abs(Integer.parseInt(new String(cell, StandardCharsets.UTF_8))));
    }

    @Override
    public Snapshot begin() {
        if (random.nextBoolean()) {
            database.showUpTo(database.head());
        }
        return new At(
                database.visible(), database.visible() + random.nextInt(database.head() - database.visible() + 1));
    }

    @Override
    public boolean shows(Position position) {
        return database.visible() >= ((ModelPosition) position).transactions();
    }

    @Override
    public void close() {}

    private final class At implements Snapshot {
        private final int commit;
        private final int horizon;

        At(int commit, int horizon) {
            this.commit = commit;
            this.horizon = horizon;
        }

        @Override
        public boolean sees(Transaction transaction) {
            return ModelPosition.numberOf(transaction) <= commit;
        }

        @Override
        public Position horizon() {
            return new ModelPosition(horizon);
        }

        @Override
        public Duration lifetime() {
            return Duration.ofMillis(20L << random.nextInt(10));
        }

        @Override
        public long read(Search search, long limit, Consumer<Found> rows) {
            List<Map<String, String>> found = new ArrayList<>(select(search));
            Collections.shuffle(found, random);
            found.stream()
                    .limit(limit)
                    .forEach(row -> rows.accept(new Found(
                            ModelTable.toRow(row, search.table().output().columnNames()),
                            factsOf(search.table(), row))));
            return Math.min(limit, found.size());
        }

        @Override
        public Row bound(Search search, long rows) {
            return select(search).stream()
                    .skip(rows - 1)
                    .findFirst()
                    .map(row -> ModelTable.toRow(row, List.of(ModelTable.KEY)))
                    .orElse(null);
        }

        @Override
        public void close() {}

        private List<Map<String, String>> select(Search search) {
            TablePlan plan = search.table();
            // A snapshot fixes the rows, and not the catalog.
            database.names.require(plan);
            ModelTable today = database.table(ModelNames.tableOf(plan), database.visible());
            ModelTable table = database.table(today.name(), commit).withColumnsOf(today);
            if (!today.columns().containsAll(plan.source().columnNames())
                    || (!today.hasRevisionOf(plan) && random.nextBoolean())) {
                throw ScopeDefinition.schemaChanged(plan.name(), "its types are others");
            } else if (commit < database.head() && random.nextInt(30) == 0) {
                throw new Stale();
            }
            return table.within(search.after(), search.upTo()).values().stream()
                    .filter(row -> isWanted(search, row))
                    .toList();
        }
    }

    private static boolean isWanted(Search search, Map<String, String> row) {
        Row facts = factsOf(search.table(), row);
        if (search.wanted() instanceof Keyed keyed) {
            return keyed.keys().contains(ModelTable.toRow(row, List.of(ModelTable.KEY)));
        } else if (search.wanted() instanceof Joined joined) {
            List<String> columns = joined.link().toSides().stream()
                    .map(side -> side.column().name())
                    .toList();
            return (joined.link().kind() != Link.Kind.FOLLOWS || Facts.isYes(facts, Facts.PASSES))
                    && joined.values().stream()
                            .anyMatch(value -> ModelReferences.valueOf(
                                            ModelTable.toValues(value, columns, Map.of()), columns)
                                    .equals(ModelReferences.valueOf(row, columns)));
        }
        return Facts.isYes(facts, Facts.PASSES) && Facts.isYes(facts, Facts.STARTS);
    }

    private static Row factsOf(TablePlan table, Map<String, String> row) {
        Membership links = table.membership();
        return new Row(Stream.concat(
                        Stream.of(
                                        ModelTable.matches(ModelTable.filterOf(table), row),
                                        links.also() == null
                                                ? links.start() == Membership.Start.ALL
                                                : ModelTable.matches(
                                                        links.also().sql(), row))
                                .map(Facts::cellOf),
                        Facts.of(table).inputs().stream().map(input -> {
                            String value = row.get(input.column().name());
                            return value == null || input.canonical() == null
                                    ? Row.cellOf(value)
                                    : canonical(Row.cellOf(value));
                        }))
                .toArray(byte[][]::new));
    }
}
