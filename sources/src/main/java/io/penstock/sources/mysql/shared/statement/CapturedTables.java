package io.penstock.sources.mysql.shared.statement;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables whose events matter: those of the scope, and those whose changes can cascade to them. Names come with their databases. */
public final class CapturedTables {
    private final Session session;
    private final Session.Work<Position> now;
    private final Scope scope;
    private final boolean foldsNames;
    private final String database;
    private final Map<TableName, TablePlan> plans = new HashMap<>();
    // This has today's name of each renamed table, by the others that the log has for it.
    private final Map<TableName, TableName> renamed = new HashMap<>();
    private final Set<Cascade> cascades = new LinkedHashSet<>();
    // The catalog is newer than the log. What it said holds alone only once the log has passed the moment when it said
    // so.
    private List<Cascade> newestCascades = List.of();
    private @Nullable Position newestFrom;

    public CapturedTables(Session session, Session.Work<Position> now, Scope scope, List<Cascade> stored)
            throws SQLException {
        this.session = session;
        this.now = now;
        this.scope = scope;
        this.foldsNames = MysqlCatalog.foldsNames(session);
        this.database = MysqlCatalog.database(session);
        for (TablePlan table : scope.tables()) {
            TableName name = fold(table.name().qualified(database));
            plans.put(name, table);
            table.formerNames().inLog().forEach(former -> renamed.put(fold(former.qualified(database)), name));
        }
        stored.stream()
                .map(cascade -> cascade.withNames(this::plannedName))
                .filter(cascade -> scope.has(TableName.parse(cascade.captured())))
                .forEach(this::add);
        findCascades(List.of());
    }

    public @Nullable TablePlan plan(TableName table) {
        return plans.get(today(table));
    }

    /** Returns whether the statement does nothing to the table's rows, and takes it only from one of its own names to another. */
    boolean keepsRows(LoggedStatement statement, TablePlan table) {
        if (table.formerNames().inLog().isEmpty()) {
            return statement.keepsRows();
        }
        TableName name = fold(table.name().qualified(database));
        return statement.moves().isEmpty()
                ? statement.keepsRows() && statement.created().isEmpty()
                : statement.keepsRowsButForMoves()
                        && statement.moves().stream()
                                .allMatch(move -> today(move.getKey()).equals(name)
                                        == today(move.getValue()).equals(name));
    }

    private TableName today(TableName table) {
        return renamed.getOrDefault(fold(table), fold(table));
    }

    private TableName plannedName(TableName table) {
        TablePlan plan = plan(table.qualified(database));
        return plan == null ? table : plan.name();
    }

    /** Adds the cascade under each name that its parent has in the log. That must outlast the parent's own place among the captured tables. */
    private void add(Cascade cascade) {
        cascades.add(cascade);
        renamed.forEach((former, name) -> {
            if (name.equals(today(cascade.parent()))) {
                cascades.addAll(List.of(cascade.from(former), cascade.from(name)));
            }
        });
    }

    /** Returns the name that a plan would have for any table. */
    TableName asPlanned(TableName table) {
        return fold(table).relativeTo(fold(new TableName(database, "")).schema());
    }

    public List<TablePlan> plans() {
        return List.copyOf(plans.values());
    }

    /** Returns whether the statement is DDL on one of the scope's tables, or on something that is no table, such as a view. */
    public boolean mayBeRestructuredBy(LoggedStatement statement) {
        return statement.isDefinition()
                && !statement.object().at(0).is("TEMPORARY", "USER", "ROLE")
                && (statement.defined().isEmpty() || !namedBy(statement).isEmpty());
    }

    /** Returns those of the scope's tables that DDL or a TRUNCATE acts on, by today's names. */
    public List<TableName> namedBy(LoggedStatement statement) {
        Stream<TableName> dropped = statement.droppedDatabase().stream()
                .flatMap(database -> plans.keySet().stream()
                        .filter(table -> table.equals(fold(new TableName(database, table.name())))));
        return Stream.of(
                        statement.truncated().stream(),
                        statement.isDefinition() ? statement.defined().stream() : Stream.<TableName>empty(),
                        dropped)
                .flatMap(names -> names)
                .map(this::today)
                .distinct()
                .filter(plans::containsKey)
                .toList();
    }

    /** Returns whether the database has one of the scope's tables, or one that cascades to them. */
    public boolean concerns(String database) {
        return Stream.of(
                        plans.keySet().stream(),
                        renamed.keySet().stream(),
                        cascades.stream().map(Cascade::parent))
                .flatMap(names -> names)
                .anyMatch(table -> table.schema().equalsIgnoreCase(database));
    }

    /** Returns any one of the scope's tables in that database. */
    public Optional<TablePlan> anyIn(String database) {
        String schema = fold(new TableName(database, "")).schema();
        return plans.entrySet().stream()
                .filter(table -> table.getKey().schema().equals(schema))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Takes what a statement has done into the table's plan, tells the listener, and returns the new plan. */
    public TablePlan alter(TablePlan table, ColumnStep step, LogReader.Listener listener) {
        TablePlan altered = table;
        if (!step.onlyMakesRoomForNull()) {
            altered = step.alteration().applyTo(table);
            listener.alter(table, step.alteration());
        } else if (step.changesColumns()) {
            // Every listener follows these, also during a copy.
            altered = table.withColumns(step.after().columns(), Map.of());
            listener.reshape(altered);
        }
        plans.put(fold(table.name().qualified(database)), altered);
        return altered;
    }

    public List<Cascade> cascades() {
        return List.copyOf(cascades);
    }

    public List<Cascade> cascadesFrom(TableName parent) {
        return cascades.stream()
                .filter(cascade -> fold(cascade.parent()).equals(fold(parent)))
                .toList();
    }

    /** Returns the plan of one of the scope's tables, by the name that the scope has for it. */
    TablePlan planOf(TableName table) {
        return requireNonNull(plan(table.qualified(database)));
    }

    /** Checks a parent that the server has opened anew, as it does after DDL that was kept out of the binlog. */
    public void checkColumnsOf(TableName parent) {
        List<Cascade.Source> sources = newestCascades.stream()
                .filter(cascade -> fold(cascade.parent()).equals(fold(parent)))
                .flatMap(cascade -> cascade.sources().stream())
                .toList();
        if (!sources.isEmpty()) {
            List<String> names =
                    session.call("inspect " + parent, () -> MysqlCatalog.attributes(session, parent)).stream()
                            .map(attribute -> attribute.column().name())
                            .toList();
            if (sources.stream().anyMatch(source -> names.indexOf(source.name()) != source.place())) {
                findCascades(List.of());
            }
        }
    }

    /**
     * Finds the cascades again, after DDL that can have changed them.
     *
     * @param altered the tables whose columns may have moved. They can have moved again since, so no value is read from their rows until the log has caught up
     */
    void findCascades(List<TableName> altered) {
        session.run("inspect the foreign keys", () -> {
            newestCascades = CascadeFinder.find(session, scope.tables());
            newestCascades.forEach(this::add);
            altered.forEach(parent -> cascadesFrom(parent).stream()
                    .filter(cascade -> !cascade.sources().isEmpty())
                    .forEach(cascade -> add(cascade.by(null))));
            newestFrom = cascades.size() == newestCascades.size() ? null : now.run();
        });
    }

    /** Returns whether the cascades have changed. */
    public boolean passed(Position position) {
        if (newestFrom == null || !position.contains(newestFrom)) {
            return false;
        }
        newestFrom = null;
        return cascades.retainAll(newestCascades);
    }

    public TableName fold(TableName table) {
        return fold(table, foldsNames);
    }

    static TableName fold(TableName table, boolean foldsNames) {
        return foldsNames
                ? new TableName(
                        table.schema().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT))
                : table;
    }
}
