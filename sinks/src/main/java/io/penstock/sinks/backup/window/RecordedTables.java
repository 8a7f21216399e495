package io.penstock.sinks.backup.window;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableState;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The plans by which the stream gives rows, and those by which the backup stores them. Within one copy, the second never go back to an earlier shape. */
final class RecordedTables {
    private final Map<Long, TablePlan> recorded = new HashMap<>();
    private final Map<Long, UnaryOperator<Row>> conversions = new HashMap<>();
    private List<StoredTable> stored;
    private ScopeDefinition definition;
    private Scope streamed;
    private boolean mayDiffer = true;
    private boolean prolongsCopies;

    /**
     * What has changed about the tables.
     *
     * @param reshaped the labels of the tables whose columns have
     * @param urgent whether readers should hear of it at once
     */
    record News(boolean any, List<String> reshaped, boolean urgent) {
        static final News NONE = new News(false, List.of(), false);
    }

    RecordedTables(Scope streamed, Manifest manifest) {
        this.streamed = streamed;
        this.stored = manifest.tables();
        this.definition = ScopeDefinition.parse(manifest.definition());
        manifest.scope().tables().forEach(table -> recorded.put(table.id(), table));
    }

    void follow(Scope scope) {
        streamed = scope;
        conversions.clear();
        mayDiffer = true;
    }

    /** For as long as this is set, the end of a copy is not taken in. */
    void prolongCopies(boolean prolongs) {
        prolongsCopies = prolongs;
        mayDiffer = true;
    }

    /**
     * Takes in what the stream has gained and lost. After a restart it can be behind, for as long as one shard's DDL has not come
     * again. An awaited table keeps its old rows, and one that has left keeps them until the scope is whole.
     */
    News catchUp() {
        if (!mayDiffer) {
            return News.NONE;
        }
        mayDiffer = false;
        conversions.clear();
        ScopeDefinition earlier = definition;
        List<StoredTable> before = stored;
        definition = earlier.followedBy(prolongsCopies ? stillCopying() : streamed);
        Map<String, StoredTable> tables = new LinkedHashMap<>();
        for (StoredTable table : before) {
            TablePlan plan = streamed.has(table.id()) ? streamed.table(table.id()) : null;
            // The stream has this id for a table that was renamed, or else for a new copy that takes the place of these
            // rows.
            if (plan != null) {
                tables.put(plan.name().toString(), table.renamedTo(plan.name()));
            } else if (definition.tableNames().contains(table.label())) {
                tables.putIfAbsent(table.label(), table);
            }
        }
        ScopeDefinition named = earlier.namedAsIn(streamed);
        for (TablePlan table : streamed.tables()) {
            tables.merge(
                    table.name().toString(), StoredTable.of(table), (old, news) -> named.isAheadOf(table) ? old : news);
        }
        stored = List.copyOf(tables.values());
        stored.stream().map(StoredTable::plan).forEach(table -> recorded.put(table.id(), table));
        List<String> reshaped = stored.stream()
                .filter(table -> !before.contains(table))
                .map(StoredTable::label)
                .toList();
        return new News(
                !reshaped.isEmpty() || !earlier.text().equals(definition.text()),
                reshaped,
                !reshaped.isEmpty()
                        || !earlier.tableNames().equals(definition.tableNames())
                        || !earlier.staleTables()
                                .keySet()
                                .equals(definition.staleTables().keySet()));
    }

    /** Returns whether the stream has a table as current that the backup has as being copied. */
    boolean hasEndedCopies() {
        return mayDiffer
                && streamed.tables().stream()
                        .anyMatch(table -> !streamed.isCopying(table.id())
                                && definition
                                        .recordOf(table.name())
                                        .filter(stored -> stored.state() == TableState.COPYING)
                                        .isPresent());
    }

    private Scope stillCopying() {
        Map<Long, String> copying = new HashMap<>(streamed.copying());
        streamed.tables()
                .forEach(table -> definition
                        .recordOf(table.name())
                        .filter(stored -> stored.state() == TableState.COPYING && stored.isOfCopy(table.copy()))
                        .ifPresent(stored -> copying.putIfAbsent(table.id(), stored.reason())));
        return new Scope(streamed.name(), streamed.tables(), streamed.awaited(), copying);
    }

    TablePlan plan(long table) {
        return requireNonNull(recorded.get(table));
    }

    /** Returns a row of the stream's with the columns by which it is stored. */
    Row inShape(long table, Row row) {
        return conversions
                .computeIfAbsent(
                        table,
                        id -> plan(id).history()
                                .conversion(
                                        streamed.table(id).output().columnNames(),
                                        plan(id).output().columnNames()))
                .apply(row);
    }

    List<StoredTable> stored() {
        return stored;
    }

    String definition() {
        return definition.text();
    }
}
