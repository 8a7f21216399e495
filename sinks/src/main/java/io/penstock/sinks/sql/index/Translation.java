package io.penstock.sinks.sql.index;

import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.PortableDefault.Kind;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.Translator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Turns the features of another dialect's table into the target's own, and into the records of what it cannot have. */
record Translation(Translator translator, Scope scope, Blueprint blueprint) {
    private static final String FOREIGN_SQL = "it is in the SQL of another engine";

    List<Feature> of(TablePlan table) throws SQLException {
        List<Feature> features = new ArrayList<>();
        List<Feature.Default> defaults = new ArrayList<>();
        for (Feature feature : blueprint.of(table)) {
            if (BuildPlanner.firstExcluded(table, feature.columns()) != null) {
                // It is left out for that, and its SQL is never read.
                features.add(feature);
            } else if (feature instanceof Feature.Default value) {
                features.addAll(lostOf(value));
                if (value.portable().kind() != Kind.NONE && value.portable().kind() != Kind.EXPRESSION) {
                    defaults.add(value);
                }
            } else if (feature instanceof Feature.ForeignKey key) {
                features.addAll(ofForeignKey(table, key));
            } else if (feature instanceof Feature.Index || feature instanceof Feature.Other) {
                features.add(feature);
            } else {
                features.add(new Feature.Other(feature.label(), FOREIGN_SQL));
            }
        }
        features.addAll(translator.translate(table, defaults));
        return features;
    }

    private static List<Feature> lostOf(Feature.Default value) {
        List<Feature> lost = new ArrayList<>();
        if (value.portable().kind() == Kind.EXPRESSION) {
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
        for (TablePlan parent : scope.tables()) {
            if (parent.name().equals(key.parent()) && new ForeignKeyAnalysis(table, key, parent).flaw() == null) {
                return translator.translate(table, key, parent);
            }
        }
        // The planner says why it is left out.
        return List.of(key);
    }
}
