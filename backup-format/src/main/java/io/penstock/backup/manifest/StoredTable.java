package io.penstock.backup.manifest;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.FormerNames;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.model.table.TypeDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's delivered columns, with all that it takes to create it on any engine.
 *
 * @param label its name as it is printed, by which files and schema records refer to it
 * @param dialect whose SQL the types and the filter are in
 * @param links null, and left out, if the filter alone chose its rows
 * @param history null, and left out, unless its columns have been altered since its copy
 * @param storedAs null, and left out, unless its {@linkplain TablePlan#storedName stored name} is another than its label. Windows have that in common, whatever they call it
 * @param key empty only for a table that was copied once, and so has no changes
 */
public record StoredTable(
        String label,
        String schema,
        String name,
        String dialect,
        @Nullable String filter,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredLinks links,
        List<String> key,
        List<StoredColumn> columns,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredHistory history,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String storedAs) {
    public StoredTable {
        List<String> names = columns.stream().map(StoredColumn::name).toList();
        if (!names.containsAll(key)
                || Set.copyOf(names).size() < names.size()
                || !label.equals(new TableName(schema, name).toString())) {
            throw new IllegalArgumentException("the name, key and columns of " + label + " do not agree");
        }
    }

    /** The family, size and scale are those of its {@link PortableType}. */
    public record StoredColumn(
            String name,
            String type,
            @JsonSetter(nulls = Nulls.SET) @Nullable String collation,
            PortableType.Family family,
            int size,
            int scale,
            boolean nullable,
            boolean invisible,
            @JsonSetter(nulls = Nulls.SET) @Nullable String generation,
            List<StoredType> needs) {
        StoredColumn named(String other) {
            return new StoredColumn(
                    other, type, collation, family, size, scale, nullable, invisible, generation, needs);
        }
    }

    /** A {@link TypeDefinition}. */
    public record StoredType(
            TypeDefinition.Kind kind,
            String schema,
            String name,
            @JsonSetter(nulls = Nulls.SET) @Nullable String sql) {}

    private record Fields(
            String label,
            String schema,
            String name,
            String dialect,
            @JsonSetter(nulls = Nulls.SET) @Nullable String filter,
            @JsonSetter(nulls = Nulls.SET) @Nullable StoredLinks links,
            List<String> key,
            List<StoredColumn> columns,
            @JsonSetter(nulls = Nulls.SET) @Nullable StoredHistory history,
            @JsonSetter(nulls = Nulls.SET) @Nullable String storedAs) {}

    /** The links, the history and the stored name are optional. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static StoredTable read(ObjectNode stored) throws IOException {
        stored.putIfAbsent("links", stored.nullNode());
        stored.putIfAbsent("history", stored.nullNode());
        stored.putIfAbsent("storedAs", stored.nullNode());
        Fields table = Json.read(Json.write(stored), Fields.class);
        return new StoredTable(
                table.label(),
                table.schema(),
                table.name(),
                table.dialect(),
                table.filter(),
                table.links(),
                table.key(),
                table.columns(),
                table.history(),
                table.storedAs());
    }

    public static StoredTable of(TablePlan table) {
        Filter filter = table.filter();
        return new StoredTable(
                table.name().toString(),
                table.name().schema(),
                table.name().name(),
                table.dialect(),
                filter == null ? null : table.concealment().shown(filter, table.source()),
                StoredLinks.of(table),
                table.output().keyColumns().stream().map(Column::name).toList(),
                table.output().columns().stream()
                        .map(column -> store(column, table.typeDefinitions(column)))
                        .toList(),
                StoredHistory.of(table.history()),
                storedAs(table.name(), table.storedName()));
    }

    /** Returns the id of its plan. */
    public long id() {
        return storedName().id();
    }

    public StoredTable renamedTo(TableName other) {
        return new StoredTable(
                other.toString(),
                other.schema(),
                other.name(),
                dialect,
                filter,
                links,
                key,
                columns,
                history,
                storedAs(other, storedName()));
    }

    private TableName storedName() {
        return storedAs == null ? new TableName(schema, name) : TableName.parse(storedAs);
    }

    private static @Nullable String storedAs(TableName today, TableName stored) {
        return stored.equals(today) ? null : stored.toString();
    }

    public TablePlan plan() {
        List<String> names = columns.stream().map(StoredColumn::name).toList();
        return new TablePlan(
                        dialect,
                        new TableSchema(
                                new TableName(schema, name),
                                columns.stream().map(StoredTable::load).toList(),
                                key.stream().map(names::indexOf).toList()),
                        IntStream.range(0, names.size()).boxed().toList(),
                        null,
                        columns.stream()
                                .collect(Collectors.toMap(
                                        StoredColumn::name,
                                        column -> column.needs().stream()
                                                .map(type -> new TypeDefinition(
                                                        type.kind(), type.schema(), type.name(), type.sql()))
                                                .toList())))
                .withFormerNames(FormerNames.of(new TableName(schema, name), storedName(), List.of()))
                .withHistory(history == null ? ColumnHistory.NONE : history.load());
    }

    /** Returns these columns as a later manifest has them: by then an enum may have more labels, or a NOT NULL be gone. */
    public StoredTable describedAsIn(StoredTable later) {
        return new StoredTable(
                label,
                schema,
                name,
                dialect,
                filter,
                links,
                key,
                columns.stream()
                        .map(column -> later.columns.stream()
                                .filter(same -> same.name().equals(later.nameNow(column.name()))
                                        && same.type().equals(column.type()))
                                .findFirst()
                                .map(same -> same.named(column.name()))
                                .orElse(column))
                        .toList(),
                history,
                storedAs);
    }

    private String nameNow(String column) {
        return history == null ? column : history.load().nameNow(column);
    }

    private static StoredColumn store(Column column, List<TypeDefinition> needs) {
        Column.Generation generation = column.generation();
        return new StoredColumn(
                column.name(),
                column.type(),
                column.collation(),
                column.portable().family(),
                column.portable().size(),
                column.portable().scale(),
                column.nullable(),
                column.invisible(),
                generation == null ? null : generation.sql(),
                needs.stream()
                        .map(type -> new StoredType(type.kind(), type.schema(), type.name(), type.createSql()))
                        .toList());
    }

    private static Column load(StoredColumn column) {
        String generation = column.generation();
        return new Column(
                column.name(),
                ValueKind.OTHER,
                column.type(),
                column.collation(),
                new PortableType(column.family(), column.size(), column.scale()),
                column.nullable(),
                column.invisible(),
                generation == null ? null : new Column.Generation(generation, List.of()));
    }
}
