package io.penstock.sinks.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The plans by which the stream gives rows, and those by which the backup stores them. The second only ever gain columns. */
final class RecordedTables {
    private final Map<Long, TablePlan> recorded = new LinkedHashMap<>();
    private List<StoredTable> stored;
    private String definition;
    private Scope streamed;
    private boolean mayDiffer = true;

    RecordedTables(Scope streamed, Manifest manifest) {
        this.streamed = streamed;
        this.stored = manifest.tables();
        this.definition = manifest.definition();
        manifest.scope().tables().forEach(table -> recorded.put(table.id(), table));
    }

    void reshape(Map<Long, TableShape> shapes) {
        streamed = streamed.reshaped(shapes);
        mayDiffer = true;
    }

    /**
     * Takes in what the stream has gained, and returns the labels of the tables that has changed. After a restart the stream
     * can be behind, for as long as one shard's DDL has not come again.
     */
    List<String> catchUp() {
        if (!mayDiffer) {
            return List.of();
        }
        mayDiffer = false;
        ScopeDefinition now = ScopeDefinition.of(streamed);
        if (!ScopeDefinition.parse(definition).isWiderThan(now)) {
            definition = now.text();
        }
        List<StoredTable> before = stored;
        stored = before.stream()
                .map(table -> {
                    StoredTable news = StoredTable.of(streamed.table(new TableName(table.schema(), table.name()).id()));
                    return news.columns().size() < table.columns().size() ? table : news;
                })
                .toList();
        stored.stream().map(StoredTable::plan).forEach(table -> recorded.put(table.id(), table));
        return stored.stream()
                .filter(table -> !before.contains(table))
                .map(StoredTable::label)
                .toList();
    }

    TablePlan plan(long table) {
        return requireNonNull(recorded.get(table));
    }

    List<StoredTable> stored() {
        return stored;
    }

    String definition() {
        return definition;
    }
}
