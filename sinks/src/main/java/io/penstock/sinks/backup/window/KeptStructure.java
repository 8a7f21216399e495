package io.penstock.sinks.backup.window;

import io.penstock.backup.manifest.FeatureFormat;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.MaskedFeatures;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a backup holds of the source's structure: all that its rows can bear, and nothing that speaks of a column which it lacks or masks. */
public final class KeptStructure {
    private KeptStructure() {}

    /**
     * Returns the blueprint's features, for each table that it describes. Any other keeps what it had.
     *
     * @param isReached whether the rows have come as far as the blueprint. If not, it serves only where the backup has nothing yet
     */
    public static List<StoredFeatures> of(
            FeatureFormat format, Scope scope, Blueprint blueprint, boolean isReached, List<StoredFeatures> before) {
        Map<String, List<StoredFeatures>> earlier =
                before.stream().collect(Collectors.groupingBy(StoredFeatures::table));
        List<StoredFeatures> kept = new ArrayList<>();
        for (TablePlan table : scope.wanted().tables()) {
            String name = table.storedName().toString();
            if (blueprint.describes(table) && (isReached || !earlier.containsKey(name))) {
                kept.add(new StoredFeatures(
                        name,
                        bearable(table, blueprint.of(table), scope).stream()
                                .map(format::write)
                                .toList()));
            } else {
                kept.addAll(earlier.getOrDefault(name, List.of()));
            }
        }
        if (isReached || before.isEmpty()) {
            // Each has an entry of its own, so that a change to one leaves the manifest's other parts as they are.
            blueprint
                    .of(Blueprint.NO_TABLE)
                    .forEach(feature -> kept.add(new StoredFeatures("", List.of(format.write(feature)))));
        } else {
            kept.addAll(earlier.getOrDefault("", List.of()));
        }
        return kept;
    }

    /** What is left out leaves a note, which a restore prints. */
    private static List<Feature> bearable(TablePlan table, List<Feature> features, Scope scope) {
        Map<String, String> flaws = new HashMap<>();
        features.forEach(
                feature -> flawOf(table, feature, scope.wanted()).ifPresent(flaw -> flaws.put(feature.id(), flaw)));
        List<Feature> kept = new ArrayList<>();
        for (Feature feature : features) {
            Optional<String> flaw = Stream.concat(Stream.of(feature.id()), feature.dependsOn().stream())
                    .flatMap(id -> Stream.ofNullable(flaws.get(id)))
                    .findFirst();
            if (feature instanceof Feature.Columns) {
                kept.add(new Feature.Columns(table.output().columnNames()));
            } else if (feature instanceof Feature.NotNull required) {
                table.output().columns().stream()
                        .filter(column -> column.name().equals(required.column()) && !column.nullable())
                        .forEach(column -> kept.add(feature));
            } else if (flaw.isPresent()) {
                if (!feature.isIncidental() && !(feature instanceof Feature.Default)) {
                    kept.add(new Feature.Other(feature.label(), flaw.get()));
                }
            } else if (feature instanceof Feature.Index index) {
                Optional<String> notUnique = MaskedFeatures.uniquenessFlaw(table, index);
                kept.addAll(
                        notUnique.isEmpty()
                                ? List.of(index)
                                : List.of(index.plain(), index.uniqueness(notUnique.get())));
            } else {
                kept.add(feature);
            }
        }
        return kept;
    }

    private static Optional<String> flawOf(TablePlan table, Feature feature, Scope scope) {
        List<String> delivered = table.output().columnNames();
        return feature.columns().stream()
                .filter(column -> !delivered.contains(column))
                .findFirst()
                .map("the column %s is not delivered"::formatted)
                .or(() -> feature instanceof Feature.ForeignKey key && scope.has(key.parent())
                        ? MaskedFeatures.flaw(table, key, scope.table(key.parent()))
                        : MaskedFeatures.flaw(table, feature));
    }
}
