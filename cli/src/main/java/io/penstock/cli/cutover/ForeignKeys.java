package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.dialects.plain.Reference;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows, among the target's rows, the foreign keys that the scope's tables have on either side. */
final class ForeignKeys {
    /** The places are those of the referenced columns among the parent's delivered ones. None stands for a column of the target's own. */
    private record Into(FollowedKey key, List<Integer> places) {}

    private final SourceAndTarget ends;
    private final Scope scope;
    private final Map<TablePlan, PlainTable> onTarget = new HashMap<>();
    private final Map<TableName, TablePlan> byTargetName = new HashMap<>();
    private final List<FollowedKey> all = new ArrayList<>();
    private final Map<TablePlan, List<Into>> byParent = new HashMap<>();

    /** Reads only the catalogs. */
    ForeignKeys(SourceAndTarget ends, Scope scope) {
        this.ends = ends;
        this.scope = scope;
        for (TablePlan table : scope.tables()) {
            PlainTable there = ends.target().tableOf(table);
            onTarget.put(table, there);
            byTargetName.put(there.name(), table);
        }
        scope.tables().forEach(this::addKeysOf);
    }

    /** Returns, by table, the columns whose earlier values must be known, since a foreign key refers to them and the row's key does not give them. */
    Map<String, List<String>> keptColumns() {
        Map<String, List<String>> kept = new HashMap<>();
        byParent.keySet().stream()
                .filter(parent -> !keptPlaces(parent).isEmpty())
                .forEach(parent -> kept.put(
                        parent.name().toString(),
                        keptPlaces(parent).stream()
                                .map(parent.output().columnNames()::get)
                                .toList()));
        return kept;
    }

    /** The former rows have the {@link #keptColumns}. */
    void lookAt(TablePlan table, Set<RowKey> keys, List<Row> former) {
        all.stream().filter(key -> key.child() == table).forEach(key -> key.lookAtChildren(keys));
        for (Into into : byParent.getOrDefault(table, List.of())) {
            if (into.places().isEmpty()) {
                into.key().doubtAll();
                continue;
            }
            boolean inKey = table.output().key().containsAll(into.places());
            int[] places = into.places().stream()
                    .mapToInt((inKey ? table.output().key() : keptPlaces(table))::indexOf)
                    .toArray();
            into.key()
                    .lookAtValues(
                            there(table).narrowed(into.places(), into.places()),
                            (inKey ? keys.stream().map(RowKey::values) : former.stream())
                                    .filter(row -> IntStream.of(places).allMatch(row::hasValue))
                                    .map(row -> RowKey.of(0, row, places))
                                    .collect(Collectors.toSet()));
        }
    }

    void doubtAll(TablePlan table) {
        Stream.concat(
                        all.stream().filter(key -> key.child() == table),
                        byParent.getOrDefault(table, List.of()).stream().map(Into::key))
                .forEach(FollowedKey::doubtAll);
    }

    /** Like keys that each side has on some partitions are reported once. */
    List<Dangling> settle() {
        all.forEach(FollowedKey::settle);
        Map<List<Object>, Dangling> found = new LinkedHashMap<>();
        all.stream()
                .flatMap(key -> key.dangling().stream())
                .forEach(rows ->
                        found.putIfAbsent(List.of(rows.table(), rows.columns(), rows.parent(), rows.rows()), rows));
        return List.copyOf(found.values());
    }

    private void addKeysOf(TablePlan table) {
        PlainDatabase target = ends.target().plain();
        PlainTable there = there(table);
        List<Reference> declared = target.references(there.name());
        declared.forEach(reference -> add(new FollowedKey(ends, table, there, reference, true, null)));
        for (Reference atSource : ends.source().references(table.name())) {
            if (table.output().columnNames().containsAll(atSource.columns())) {
                Reference moved = moved(table, atSource);
                if (declared.stream()
                        .noneMatch(other -> other.only() == null
                                && other.columns().equals(moved.columns())
                                && other.parent().equals(moved.parent())
                                && other.parentColumns().equals(moved.parentColumns()))) {
                    add(new FollowedKey(ends, table, there, moved, false, atSource.only()));
                }
            }
        }
    }

    private Reference moved(TablePlan table, Reference atSource) {
        TableName parent =
                scope.has(atSource.parent()) ? atSource.parent() : ends.source().rootOf(atSource.parent());
        boolean isSynced = scope.has(parent);
        return new Reference(
                atSource.name(),
                there(table).name(),
                namesOnTarget(table, atSource.columns()),
                isSynced ? there(scope.table(parent)).name() : ends.target().nameOf(atSource.parent(), table),
                isSynced ? namesOnTarget(scope.table(parent), atSource.parentColumns()) : atSource.parentColumns());
    }

    private List<String> namesOnTarget(TablePlan table, List<String> columns) {
        List<String> delivered = table.output().columnNames();
        return columns.stream()
                .map(column -> delivered.contains(column)
                        ? there(table).columns().get(delivered.indexOf(column)).name()
                        : column)
                .toList();
    }

    private void add(FollowedKey key) {
        all.add(key);
        TableName name = key.reference().parent();
        TablePlan parent = byTargetName.get(
                byTargetName.containsKey(name) ? name : ends.target().plain().rootOf(name));
        if (parent != null) {
            List<String> names =
                    there(parent).columns().stream().map(Column::name).toList();
            List<Integer> places =
                    key.reference().parentColumns().stream().map(names::indexOf).toList();
            byParent.computeIfAbsent(parent, first -> new ArrayList<>())
                    .add(new Into(key, places.contains(-1) ? List.of() : places));
        }
    }

    private List<Integer> keptPlaces(TablePlan parent) {
        return byParent.getOrDefault(parent, List.of()).stream()
                .filter(into -> !parent.output().key().containsAll(into.places()))
                .flatMap(into -> into.places().stream())
                .distinct()
                .toList();
    }

    private PlainTable there(TablePlan table) {
        return Objects.requireNonNull(onTarget.get(table));
    }
}
