package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.FeatureSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns the features of another dialect's table into the target's own, and into the records of what it cannot have. */
record Translation(FeatureSql sql, Scope scope, Blueprint blueprint) {
    static final String FOREIGN_SQL = "it is in the SQL of another engine";

    /** Returns the translations by the features' ids at the source. One that needs no other words has no entry. */
    Map<String, List<Feature>> of(TablePlan table) throws SQLException {
        Map<String, List<Feature>> features = new HashMap<>();
        List<Feature.Default> defaults = new ArrayList<>();
        for (Feature feature : blueprint.of(table)) {
            if (BuildPlanner.firstExcluded(table, feature.columns()) != null) {
                // The feature is left out for that, and its SQL is never read.
                continue;
            }
            if (feature instanceof Feature.Default value) {
                features.put(value.id(), lostOf(value));
                if (value.portable().kind() != PortableDefault.Kind.NONE
                        && value.portable().kind() != PortableDefault.Kind.EXPRESSION) {
                    defaults.add(value);
                }
            } else if (feature instanceof Feature.ForeignKey key) {
                features.put(key.id(), ofForeignKey(table, key));
            } else if (feature instanceof Feature.Check check) {
                features.put(
                        check.id(),
                        List.of(sql.translate(table, check)
                                .map(Feature.class::cast)
                                .orElseGet(() -> new Feature.Other(check.label(), FOREIGN_SQL))));
            } else if (!(feature instanceof Feature.Index
                    || feature instanceof Feature.Other
                    || feature instanceof Feature.NotNull)) {
                features.put(feature.id(), List.of(new Feature.Other(feature.label(), FOREIGN_SQL)));
            }
        }
        List<Feature> worded = sql.translator().translate(table, defaults);
        for (int place = 0; place < defaults.size(); place++) {
            requireNonNull(features.get(defaults.get(place).id())).add(worded.get(place));
        }
        return features;
    }

    private static List<Feature> lostOf(Feature.Default value) {
        List<Feature> lost = new ArrayList<>();
        if (value.portable().kind() == PortableDefault.Kind.EXPRESSION) {
            lost.add(new Feature.Other(
                    value.label(),
                    value.counter()
                            ? "another engine gets only a sequence that numbers one column, upwards and by one"
                            : FOREIGN_SQL));
        }
        if (value.portable().renewed()) {
            lost.add(new Feature.Other(
                    "ON UPDATE CURRENT_TIMESTAMP for " + value.column(), "the target would need a trigger for it"));
        }
        return lost;
    }

    private List<Feature> ofForeignKey(TablePlan table, Feature.ForeignKey key) throws SQLException {
        if (scope.has(key.parent()) && new ForeignKeyAnalysis(table, key, scope.table(key.parent())).flaw() == null) {
            return sql.translator().translate(table, key, scope.table(key.parent()));
        }
        // The planner says why it is left out.
        return List.of(key);
    }
}
