package io.penstock.sinks.sql.index;

import static java.util.stream.Collectors.joining;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.FeatureSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which features of the source's tables the created ones get. Whatever they do not get is on record too. */
final class BuildPlanner {
    private final FeatureSql sql;
    private final Scope scope;
    private final Blueprint blueprint;
    private final Set<Long> created = new HashSet<>();
    private final List<BuildStep> steps = new ArrayList<>();
    private final List<Feature> carried = new ArrayList<>();
    private final List<Feature> notAskedFor = new ArrayList<>();
    private int proven;

    BuildPlanner(FeatureSql sql, Scope scope, Blueprint blueprint) throws SQLException {
        this.sql = sql;
        this.scope = scope;
        this.blueprint = blueprint;
        for (TablePlan table : scope.tables()) {
            if (!sql.exists(table)) {
                created.add(table.id());
                plan(table);
            }
        }
    }

    /**
     * With those that an earlier start left undone on the tables that it created. A foreign key may need another table's
     * unique index, so those come last.
     */
    List<BuildStep> steps(Collection<BuildStep> earlier) {
        Set<Long> kept = scope.tables().stream()
                .map(TablePlan::id)
                .filter(id -> !created.contains(id))
                .collect(Collectors.toSet());
        List<BuildStep> all = Stream.concat(
                        earlier.stream().filter(step -> kept.contains(step.tableId())), steps.stream())
                .toList();
        Set<String> keys = all.stream()
                .filter(step -> step.kind() == BuildStep.Kind.FOREIGN_KEY)
                .map(BuildStep::what)
                .collect(Collectors.toSet());
        return all.stream()
                .sorted(Comparator.comparing(step -> keys.contains(step.what())))
                .toList();
    }

    void report(Findings findings) {
        if (!carried.isEmpty()) {
            findings.note("Target: give the created tables " + count(carried));
        }
        if (!notAskedFor.isEmpty()) {
            findings.note(BuildStatus.note(count(notAskedFor) + ", because create is not full"));
        }
        long doubtful = carried.stream()
                        .filter(feature -> feature instanceof Feature.ForeignKey)
                        .count()
                - proven;
        if (doubtful > 0) {
            findings.note(
                    "Target: test %d of the foreign keys on the live rows first, because the filters could make them false"
                            .formatted(doubtful));
        }
    }

    private void plan(TablePlan table) throws SQLException {
        if (blueprint.level() == Blueprint.Level.KEYS) {
            return;
        }
        BuildStep.Maker maker = new BuildStep.Maker(table, sql.nameOf(table), "the defaults");
        List<Feature.Default> defaults = new ArrayList<>();
        boolean translated = blueprint.level() == Blueprint.Level.FULL && !table.isIn(sql.dialect());
        for (Feature feature :
                translated ? new Translation(sql.translator(), scope, blueprint).of(table) : blueprint.of(table)) {
            String excluded = firstExcluded(table, feature.columns());
            if (feature instanceof Feature.Default value
                    && (value.sql().isEmpty() || firstExcluded(table, List.of(value.column())) != null)) {
                // It comes with its column's type, or goes with its column.
                continue;
            }
            if (feature instanceof Feature.Other other) {
                steps.add(maker.leftOut(other));
            } else if (!(feature instanceof Feature.Index) && blueprint.level() != Blueprint.Level.FULL) {
                notAskedFor.add(feature);
            } else if (excluded != null) {
                steps.add(
                        maker.labelled(feature.label()).leftOut("the column %s is not delivered".formatted(excluded)));
            } else if (feature instanceof Feature.Default value) {
                defaults.add(value);
            } else {
                add(feature, carry(maker.labelled(feature.label()), feature));
            }
        }
        List<BuildStep> ofDefaults = sql.defaults(maker, defaults);
        steps.addAll(ofDefaults);
        defaults.stream()
                .filter(value -> ofDefaults.stream()
                        .noneMatch(step -> !step.isPending() && step.what().startsWith(value.label() + " of ")))
                .forEach(carried::add);
        table.output().columns().stream()
                .filter(column -> column.generation() != null)
                .forEach(column -> steps.add(maker.labelled("the expression for " + column.name())
                        .leftOut("a generated column is created as a plain one")));
    }

    private void add(Feature feature, List<BuildStep> made) {
        steps.addAll(made);
        if (made.stream().anyMatch(BuildStep::isPending)) {
            carried.add(feature);
        }
    }

    private List<BuildStep> carry(BuildStep.Maker maker, Feature feature) throws SQLException {
        if (feature instanceof Feature.Index index) {
            List<String> key = maker.plan().output().keyColumns().stream()
                    .map(Column::name)
                    .toList();
            return !key.isEmpty() && index.partColumns().equals(key) ? List.of() : sql.index(maker, index);
        } else if (feature instanceof Feature.Check check) {
            return sql.check(maker, check);
        }
        Feature.ForeignKey key = (Feature.ForeignKey) feature;
        TablePlan parent = scope.tables().stream()
                .filter(table -> table.name().equals(key.parent()))
                .findFirst()
                .orElse(null);
        if (parent == null) {
            return List.of(maker.leftOut("%s is not among the pipeline's tables".formatted(key.parent())));
        }
        ForeignKeyAnalysis analysis = new ForeignKeyAnalysis(maker.plan(), key, parent);
        String flaw = analysis.flaw();
        if (flaw != null) {
            return List.of(maker.leftOut(flaw));
        }
        proven += analysis.isProven() ? 1 : 0;
        return sql.foreignKey(
                maker, key, new FeatureSql.Reference(sql.nameOf(parent), analysis.isProven(), analysis.orphans(sql)));
    }

    static @Nullable String firstExcluded(TablePlan table, List<String> columns) {
        List<String> delivered = table.output().columnNames();
        return columns.stream()
                .filter(column -> !delivered.contains(column))
                .findFirst()
                .orElse(null);
    }

    /** As in "1 check, 2 indexes". */
    private static String count(List<Feature> features) {
        return features.stream()
                .collect(Collectors.groupingBy(BuildPlanner::noun, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(kind -> kind.getValue() + " " + kind.getKey()
                        + (kind.getValue() == 1 ? "" : kind.getKey().endsWith("x") ? "es" : "s"))
                .collect(joining(", "));
    }

    private static String noun(Feature feature) {
        if (feature instanceof Feature.Default value) {
            return value.counter() ? "sequence" : "default";
        }
        return feature instanceof Feature.Index ? "index" : feature instanceof Feature.Check ? "check" : "foreign key";
    }
}
