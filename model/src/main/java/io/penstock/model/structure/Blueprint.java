package io.penstock.model.structure;

import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * The structure that a source's catalog showed at one moment, beside its tables' columns and keys, and how much of it a target is to
 * have. It is newer than the log, and so may be newer than the tables' plans.
 *
 * @param features by the ids of the tables, and under {@link #NO_TABLE}. It lacks a table that the source no longer had
 * @param position contains all DDL that it shows; empty if it was read for tables that have no rows on the target yet
 */
public record Blueprint(Level level, Map<Long, List<Feature>> features, String position) implements Serializable {
    /** The blueprint of a source that cannot say more, such as a backup. */
    public static final Blueprint KEYS_ONLY = new Blueprint(Level.KEYS, Map.of());

    /** Stands in place of a table's id for views, functions and the like. */
    public static final long NO_TABLE = 0;

    /** The pipeline file's {@code create}. Each includes those before it. */
    public enum Level {
        KEYS,
        INDEXES,
        FULL;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public boolean includes(Level other) {
            return compareTo(other) >= 0;
        }
    }

    public Blueprint {
        features = Map.copyOf(features);
    }

    public Blueprint(Level level, Map<Long, List<Feature>> features) {
        this(level, features, "");
    }

    public List<Feature> of(TablePlan table) {
        return of(table.id());
    }

    public List<Feature> of(long table) {
        return features.getOrDefault(table, List.of());
    }

    public Blueprint at(Level other) {
        return new Blueprint(other, features, position);
    }

    /** Returns the blueprint with the tables whose ids pass, and with what belongs to no table. */
    public Blueprint only(LongPredicate kept) {
        Map<Long, List<Feature>> some = new HashMap<>(features);
        some.keySet().removeIf(table -> table != NO_TABLE && !kept.test(table));
        return new Blueprint(level, some, position);
    }

    /** Returns whether it has that table, with these columns under these names. */
    public boolean has(long table, List<String> columns) {
        return of(table).stream()
                .anyMatch(feature ->
                        feature instanceof Feature.Columns all && all.columns().containsAll(columns));
    }

    /** Returns false if the source has renamed or dropped the table, or a column that the plan delivers, between the two. */
    public boolean describes(TablePlan table) {
        return has(table.id(), table.output().columnNames());
    }
}
