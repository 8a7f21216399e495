package io.penstock.sources.vitess.admin;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.List;

/** A unique index holds only within each shard, so on a target that has every shard's rows it could be stricter. */
final class ShardUniqueness {
    private ShardUniqueness() {}

    /** Rows that are equal in the primary vindex's columns share a shard, unless a collation is what makes them equal. */
    static List<Feature> acrossShards(TablePlan table, List<String> vindex, List<Feature> features) {
        boolean byBytes = table.source().columns().stream()
                .filter(column -> vindex.stream().anyMatch(column.name()::equalsIgnoreCase))
                .map(Column::collation)
                .allMatch(collation -> collation == null || collation.matches(".*_(0900|nopad)_bin"));
        List<Feature> kept = new ArrayList<>();
        List<String> key =
                table.output().keyColumns().stream().map(Column::name).toList();
        for (Feature feature : features) {
            if (feature instanceof Feature.Index index
                    && index.unique()
                    && !index.partColumns().equals(key)
                    && !(byBytes
                            && vindex.stream()
                                    .allMatch(column ->
                                            index.partColumns().stream().anyMatch(column::equalsIgnoreCase)))) {
                kept.addAll(List.of(index.plain(), index.uniqueness("it holds only within each shard")));
            } else {
                kept.add(feature);
            }
        }
        return kept;
    }
}
