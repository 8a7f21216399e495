package io.penstock.job.restore;

import io.penstock.backup.Backup;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.job.engines.Engines;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sinks.sql.structure.TypeEntries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses the indexes, constraints and code that a restore builds. */
final class RestoredStructure {
    private RestoredStructure() {}

    /**
     * Each window has the structure as of its end. A point in the middle of one is nearer to that of the window before, and a window from before format 4 has
     * none, so the newest stands in for it.
     */
    static Blueprint at(
            RestorePoint point, Backup backup, Chain chain, Scope tables, Blueprint.Level level, Findings findings) {
        List<Blueprint> candidates = Stream.of(
                        point.closesWindow() ? point.window() : point.window() - 1,
                        point.window(),
                        chain.newest().map(Manifest::window).orElse(point.window()))
                .distinct()
                .flatMap(window -> chain.readable(window).stream())
                .filter(link -> !link.structure().isEmpty())
                .map(link -> blueprintOf(link, level))
                .toList();
        if (candidates.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot restore with --create %s: the backup in %s was written by an earlier release, which kept no structure. Leave the option out, or first run the pipeline with this release."
                            .formatted(level.label(), backup.location()));
        }
        Map<Long, List<Feature>> features =
                new HashMap<>(Map.of(Blueprint.NO_TABLE, objectsOf(candidates.get(0), tables)));
        for (TablePlan table : tables.tables()) {
            candidates.stream()
                    .filter(blueprint -> blueprint.describes(table))
                    .findFirst()
                    .ifPresentOrElse(
                            blueprint -> features.put(table.id(), blueprint.of(table)),
                            () -> findings.note(
                                    "Target: give %s its key alone, because the backup has no structure for its columns of that time"
                                            .formatted(table.name())));
        }
        return new Blueprint(level, features);
    }

    /** A restore's plans have no filters, from which it would follow that every foreign key holds. Each gets one of its own on all of its columns, so that the rows are asked. */
    static Scope asUnrelatedSubsets(Scope tables) {
        return new Scope(
                tables.name(),
                tables.tables().stream()
                        .map(table -> table.filteredBy(new Filter(
                                table.name().toString(),
                                IntStream.range(0, table.source().columns().size())
                                        .boxed()
                                        .toList(),
                                new Condition.Opaque())))
                        .toList());
    }

    /** A column's type is created with the column at any level, so it must not be counted among what a lower level leaves out. */
    private static List<Feature> objectsOf(Blueprint stored, Scope tables) {
        List<Feature> objects = stored.of(Blueprint.NO_TABLE);
        if (stored.level() == Blueprint.Level.FULL) {
            return objects;
        }
        Set<String> types = tables.tables().stream()
                .flatMap(table ->
                        table.output().columns().stream().flatMap(column -> table.typeDefinitions(column).stream()))
                .filter(definition -> definition.kind() == TypeDefinition.Kind.TYPE)
                .map(definition -> TypeEntries.keyOf(definition.name()).feature())
                .collect(Collectors.toSet());
        return objects.stream().filter(object -> !types.contains(object.id())).toList();
    }

    private static Blueprint blueprintOf(Link link, Blueprint.Level level) {
        Map<Long, List<Feature>> features = new HashMap<>();
        for (StoredFeatures stored : link.structure()) {
            features.computeIfAbsent(stored.tableId(), id -> new ArrayList<>())
                    .addAll(stored.features().stream()
                            .map(Engines.FEATURES::read)
                            .toList());
        }
        return new Blueprint(level, features);
    }
}
