package io.penstock.model.structure;

import static java.util.stream.Collectors.joining;

import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition of a Postgres table. It is known by its bounds, so that it keeps its rows when it gets another name. A target's table
 * that is partitioned in the same way needs it for its rows, whoever made that table.
 *
 * @param path from a partition of the table itself down to this one
 * @param key by which it is partitioned in its turn
 */
public record Partition(List<Place> path, @Nullable String key) implements Feature {
    /**
     * Where a partition is within its parent.
     *
     * @param layout changes with its own key, but not with the names of columns; empty if it has none
     */
    public record Place(TableName name, String parentKey, String bound, String layout) implements Serializable {}

    public Partition {
        path = List.copyOf(path);
    }

    public Place place() {
        return path.get(path.size() - 1);
    }

    /** Returns null for a partition of the table itself. */
    public @Nullable Partition parent() {
        return path.size() == 1 ? null : new Partition(path.subList(0, path.size() - 1), place().parentKey());
    }

    @Override
    public String label() {
        return "the partition " + place().name();
    }

    @Override
    public String id() {
        return path.stream()
                .map(place -> (place.bound() + " " + place.layout()).strip())
                .collect(joining(", ", "partition ", ""));
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public String noun() {
        return "partition";
    }

    @Override
    public String definition() {
        return place().name() + " " + id();
    }

    @Override
    public Blueprint.Level level() {
        return Blueprint.Level.KEYS;
    }

    @Override
    public List<String> dependsOn() {
        Partition parent = parent();
        return List.of(parent == null ? TableClause.PARTITIONING : parent.id());
    }

    /** An index, default or constraint that is declared on one partition alone. */
    public record Part(Partition partition, Feature feature) implements Feature {
        /** Returns the id of a part that has that id within its partition. */
        public static String idOf(Partition partition, String id) {
            return id + " on " + partition.id();
        }

        @Override
        public String label() {
            return feature.label() + " on " + partition.label();
        }

        @Override
        public String id() {
            return idOf(partition, feature.id());
        }

        @Override
        public List<String> columns() {
            return feature.columns();
        }

        @Override
        public List<Need> needs() {
            return feature.needs();
        }

        @Override
        public String noun() {
            return feature.noun();
        }

        @Override
        public String definition() {
            return partition.definition() + " " + feature.definition();
        }

        @Override
        public List<Read> reads() {
            return feature.reads();
        }

        /** The table's own default would replace it. */
        @Override
        public List<String> dependsOn() {
            List<String> all = new ArrayList<>(feature.dependsOn());
            all.add(partition.id());
            if (feature instanceof Default) {
                all.add(feature.id());
            }
            return all;
        }
    }
}
