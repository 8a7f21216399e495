package io.penstock.tests.simulation;

import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Cascaded;
import io.penstock.sources.engine.LogReader;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The model's log, as an engine gives it. */
final class ModelLog implements LogReader {
    /** How much of a row an event has. */
    enum Images {
        FULL,
        /** Before, only the key; after, all but an unchanged large value. */
        KEY_AND_SMALL_VALUES,
        /** Both have all but the large values, unless those have changed. */
        SMALL_VALUES,
        /** Before, only the key; after, only that and what has changed. */
        MINIMAL
    }

    private final ModelEngine engine;
    private final ModelDatabase database;
    private final ModelColumns columns;
    private boolean hasLooked;
    private int position;
    private int nextEvent;

    ModelLog(ModelEngine engine, Scope scope, int start) {
        this.engine = engine;
        this.database = engine.database;
        this.position = start;
        this.columns = new ModelColumns(database, scope);
    }

    @Override
    public boolean poll(Listener listener) {
        if (position == database.head()) {
            // A quiet source says so now and then, without moving its position.
            if (engine.random.nextInt(8) == 0) {
                commit(listener, 0);
            }
            return false;
        }
        for (int left = 1 + engine.random.nextInt(6); left > 0 && position < database.head(); left--) {
            List<ModelDatabase.Event> events = database.commit(position + 1).events();
            if (database.numbersColumns && (!hasLooked || engine.random.nextInt(4) == 0)) {
                hasLooked = true;
                columns.lookAtCatalog(listener);
            }
            if (nextEvent < events.size()) {
                give(events.get(nextEvent++), listener);
            } else {
                position++;
                nextEvent = 0;
                commit(listener, events.size());
            }
        }
        return true;
    }

    @Override
    public void keepAlive() {}

    @Override
    public void confirm(Position confirmed) {
        engine.discardUpTo(((ModelPosition) confirmed).transactions());
    }

    @Override
    public Position now() {
        Position head = new ModelPosition(database.head());
        engine.heads.add(head);
        return head;
    }

    @Override
    public void requireKnown(Position known) {
        if (engine.heads.contains(known)) {
            throw new AssertionError("Only a position that the log has given can be proven, as on Postgres");
        }
    }

    @Override
    public String notes() {
        return "";
    }

    @Override
    public void close() {}

    private void commit(Listener listener, int changes) {
        long millis = database.commit(position).millis();
        listener.commit(new Transaction(
                new ModelPosition(position).mark(), millis, changes, changes, millis, engine.random.nextInt(4) > 0));
    }

    private void give(ModelDatabase.Event logged, Listener listener) {
        TablePlan plan = columns.planOf(logged.table());
        if (plan == null) {
            return;
        }
        ModelTable table = database.table(logged.table(), position + 1);
        ModelDatabase.Event event = new ModelDatabase.Event(
                logged.kind(),
                logged.table(),
                columns.asPlanned(table, logged.before()),
                columns.asPlanned(table, logged.after()),
                logged.cascaded());
        switch (event.kind()) {
            case TRUNCATE -> listener.truncate(plan);
            case CASCADE -> {
                ModelReferences.Reference key = event.cascaded();
                UnaryOperator<Row> alone =
                        row -> row == null || key.columns().contains(ModelTable.KEY) ? row : row.with(0, Row.ABSENT);
                if (!listener.cascade(
                        plan,
                        new Cascaded(
                                ModelNames.usedBy(plan).stream()
                                        .filter(name -> ModelNames.tableOf(name).equals(key.parent()))
                                        .findAny()
                                        .orElse(database.names.of(key.parent())),
                                Set.copyOf(key.columns()),
                                alone.apply(image(plan, event.before(), key.columns()::contains)),
                                alone.apply(image(plan, event.after(), key.columns()::contains))))) {
                    throw ScopeDefinition.schemaChanged(plan.name(), "a cascade may have changed it");
                }
            }
            case RENAME -> database.names.require(plan);
            case REWRITE -> throw ScopeDefinition.schemaChanged(plan.name(), "it was rewritten");
            case NEW_COLUMN, ALTER -> columns.meet(database.table(event.table(), position), table, listener);
            case CHANGE ->
                listener.change(
                        plan,
                        image(
                                plan,
                                event.before(),
                                column -> engine.images == Images.FULL
                                        || (engine.images == Images.SMALL_VALUES && !isLarge(column))),
                        image(plan, event.after(), column -> isLogged(event, column)));
        }
    }

    private boolean isLogged(ModelDatabase.Event event, String column) {
        return event.before() == null
                || engine.images == Images.FULL
                || !Objects.equals(event.before().get(column), event.after().get(column))
                || (engine.images != Images.MINIMAL && !isLarge(column));
    }

    private static boolean isLarge(String column) {
        return column.equals(ModelTable.LARGE) || column.matches("added\\d*[147]") || column.equals("side");
    }

    private static Row image(TablePlan plan, Map<String, String> row, Predicate<String> logged) {
        return row == null
                ? null
                : new Row(plan.source().columnNames().stream()
                        .map(column -> column.equals(ModelTable.KEY) || logged.test(column)
                                ? Row.cellOf(row.get(column))
                                : Row.ABSENT)
                        .toArray(byte[][]::new));
    }
}
