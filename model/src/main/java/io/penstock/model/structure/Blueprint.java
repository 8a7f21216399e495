package io.penstock.model.structure;

import io.penstock.model.table.TablePlan;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What the tables that a first start creates should get, beside their columns and keys.
 *
 * @param features by table
 */
public record Blueprint(Level level, Map<Long, List<Feature>> features) implements Serializable {
    public static final Blueprint KEYS_ONLY = new Blueprint(Level.KEYS, Map.of());

    /** The pipeline file's {@code create}. */
    public enum Level {
        KEYS,
        INDEXES,
        FULL;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Blueprint {
        features = Map.copyOf(features);
    }

    public List<Feature> of(TablePlan table) {
        return features.getOrDefault(table.id(), List.of());
    }
}
