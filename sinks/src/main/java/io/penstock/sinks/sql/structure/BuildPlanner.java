package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Digest;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Mask;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.MaskedFeatures;
import io.penstock.model.structure.Partition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Entry.Uses;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words a job for each feature of a blueprint, whatever the target has of it. What a job does not give is on record too. It changes nothing. */
final class BuildPlanner {
    private final FeatureSql sql;
    private final Scope scope;
    private final Blueprint blueprint;
    private final Map<Long, TargetFeatures> present;
    private final Map<FeatureKey, Wish> wishes = new LinkedHashMap<>();
    private final Map<String, FeatureKey> wordedById = new HashMap<>();
    private final Map<Long, Map<String, List<Feature>>> translations = new HashMap<>();
    private final Map<FeatureKey, Job> jobs = new LinkedHashMap<>();
    private final Set<FeatureKey> begun = new HashSet<>();

    /** @param owner null if it belongs to no table */
    private record Wish(@Nullable TablePlan owner, Feature feature) {}

    /**
     * @param scope as it will be once it is whole
     * @param present lacks the tables that are yet to be created
     */
    BuildPlanner(FeatureSql sql, Scope scope, Blueprint blueprint, Map<Long, TargetFeatures> present) {
        this.sql = sql;
        this.scope = scope;
        this.blueprint = blueprint;
        this.present = present;
    }

    static @Nullable String firstExcluded(TablePlan table, List<String> columns) {
        List<String> delivered = table.output().columnNames();
        return columns.stream()
                .filter(column -> !delivered.contains(column))
                .findFirst()
                .orElse(null);
    }

    /** Returns the jobs for these tables and for what belongs to none, in the order in which they can be built. */
    Map<FeatureKey, Job> plan(List<TablePlan> tables) throws SQLException {
        for (TablePlan table : tables) {
            wishFor(table);
        }
        blueprint.of(Blueprint.NO_TABLE).forEach(feature -> wish(null, feature.id(), feature));
        for (FeatureKey key : wishes.keySet()) {
            word(key);
        }
        Map<FeatureKey, Job> ordered = new LinkedHashMap<>();
        begun.clear();
        jobs.values().stream()
                .sorted(Comparator.comparing(job -> job.isUrgent() ? -1 : Job.rankOf(job.kind())))
                .forEach(job -> order(job, ordered));
        return ordered;
    }

    private void wishFor(TablePlan table) {
        Feature keyIndex = TargetFeatures.keyAmong(table, blueprint.of(table)).orElse(null);
        for (Feature feature : blueprint.of(table)) {
            Optional<String> notUnique = feature instanceof Feature.Index index && !feature.equals(keyIndex)
                    ? MaskedFeatures.uniquenessFlaw(table, index)
                    : Optional.empty();
            if (notUnique.isPresent() && feature instanceof Feature.Index index) {
                Feature.Other lost = index.uniqueness(notUnique.get());
                wish(table, index.id(), index.plain());
                wish(table, lost.id(), lost);
            } else if (!(feature instanceof Feature.Columns)) {
                wish(table, feature.equals(keyIndex) ? Job.KEY : feature.id(), feature);
            }
        }
        table.output().columns().stream()
                .filter(column -> column.generation() != null)
                .map(column -> new Feature.Other(
                        "the expression for " + column.name(), "a generated column is created as a plain one"))
                .forEach(feature -> wish(table, feature.id(), feature));
    }

    private void wish(@Nullable TablePlan owner, String id, Feature feature) {
        FeatureKey key = new FeatureKey(owner == null ? BuildStep.NO_TABLE : owner.name(), id);
        wishes.putIfAbsent(key, new Wish(owner, feature));
        if (owner == null || feature instanceof Feature.Worded) {
            wordedById.putIfAbsent(id, key);
        }
    }

    private List<FeatureKey> dependencies(FeatureKey key) {
        return requireNonNull(wishes.get(key)).feature().dependsOn().stream()
                .flatMap(id -> Stream.ofNullable(
                        wishes.containsKey(new FeatureKey(key.source(), id))
                                ? new FeatureKey(key.source(), id)
                                : wordedById.get(id)))
                .toList();
    }

    /** A cycle is broken wherever it is entered. */
    private void order(Job job, Map<FeatureKey, Job> ordered) {
        if (begun.add(job.key())) {
            dependencies(job.key()).forEach(key -> order(requireNonNull(jobs.get(key)), ordered));
            ordered.put(job.key(), job);
        }
    }

    private void word(FeatureKey key) throws SQLException {
        if (!begun.add(key)) {
            return;
        }
        for (FeatureKey first : dependencies(key)) {
            word(first);
        }
        Wish wish = requireNonNull(wishes.get(key));
        TablePlan owner = wish.owner();
        BuildStep.Maker maker = new BuildStep.Maker(
                owner,
                owner == null ? BuildStep.NO_TABLE : sql.nameOf(owner),
                wish.feature().label());
        Feature feature = wish.feature();
        List<BuildStep> made = new ArrayList<>();
        for (Feature part : blueprint.level().includes(feature.level()) ? inOurWords(wish) : List.<Feature>of()) {
            made.addAll(steps(key, maker.labelled(part.label()), part));
            feature = part instanceof Feature.Other ? feature : part;
        }
        List<BuildStep> steps = made.stream().filter(BuildStep::isPending).toList();
        Job job = new Job(
                feature,
                entry(key, maker, wish.feature(), steps),
                steps,
                made.stream().filter(step -> !step.isPending()).toList());
        if (job.isWanted()) {
            sql.expect(key.feature());
        }
        jobs.put(key, job);
    }

    private Entry entry(FeatureKey key, BuildStep.Maker maker, Feature feature, List<BuildStep> steps) {
        String form = feature instanceof Feature.Index index
                ? index.form()
                        + (key.feature().equals(Job.KEY) && blueprint.level().includes(index.level())
                                ? index.name()
                                : "")
                : "";
        BuildStep main = steps.stream()
                .filter(step -> step.kind().isMain())
                .findFirst()
                .orElseGet(() -> withoutSteps(key, maker, feature));
        Feature.Statements statements = main.statements();
        return new Entry(
                key,
                maker.table(),
                main.what(),
                main.kind(),
                main.name(),
                Digest.hex(List.of(feature.definition(), form, statements == null ? "" : statements.create())),
                new Uses(feature.columns(), feature.reads(), feature.dependsOn()),
                statements == null ? "" : statements.drop(),
                State.PENDING,
                false,
                0,
                null);
    }

    /** A key that needs no step is on record all the same, so that its index can be dropped once the table has another. */
    private BuildStep withoutSteps(FeatureKey key, BuildStep.Maker maker, Feature feature) {
        TargetFeatures has =
                maker.owner() == null ? null : present.get(maker.plan().id());
        return Optional.ofNullable(has)
                .filter(any -> key.feature().equals(Job.KEY))
                .flatMap(TargetFeatures::key)
                .map(index -> maker.atOnce(Kind.KEY, index.name(), ""))
                .orElseGet(() -> maker.labelled(feature.label()).leftOut(""));
    }

    private List<Feature> inOurWords(Wish wish) throws SQLException {
        TablePlan table = wish.owner();
        Feature feature = wish.feature();
        if (feature.isIncidental() && scope.tables().stream().noneMatch(any -> any.isIn(sql.dialect()))) {
            return List.of();
        } else if (table == null) {
            boolean foreign = !(feature instanceof Feature.Other)
                    && scope.tables().stream().noneMatch(any -> any.isIn(sql.dialect()));
            return List.of(foreign ? new Feature.Other(feature.label(), Translation.FOREIGN_SQL) : feature);
        } else if (!table.isIn(sql.dialect()) && (feature instanceof Partition || feature instanceof Partition.Part)) {
            // That the partitioning is left out says it all.
            return List.of();
        } else if (table.isIn(sql.dialect())) {
            return List.of(sql.withOurNames(table, feature));
        } else if (feature instanceof Feature.Index || feature instanceof Feature.NotNull) {
            return List.of(feature);
        }
        Map<String, List<Feature>> translated = translations.get(table.id());
        if (translated == null) {
            translated = new Translation(sql, scope, blueprint).of(table);
            translations.put(table.id(), translated);
        }
        return translated.getOrDefault(feature.id(), List.of(feature));
    }

    private List<BuildStep> steps(FeatureKey key, BuildStep.Maker maker, Feature feature) throws SQLException {
        if (feature instanceof Feature.Other other) {
            return List.of(maker.leftOut(other));
        } else if (feature instanceof Feature.NotNull required) {
            return notNull(maker, required);
        } else if (feature instanceof Feature.Default value
                && (value.sql().isEmpty() || firstExcluded(maker.plan(), List.of(value.column())) != null)) {
            // It comes with its column's type, or goes with its column.
            return List.of();
        }
        String excluded = maker.owner() == null ? null : firstExcluded(maker.plan(), feature.columns());
        if (excluded != null) {
            return feature.isIncidental()
                    ? List.of()
                    : List.of(maker.leftOut("the column %s is not delivered".formatted(excluded)));
        }
        Optional<String> masked = maker.owner() == null ? Optional.empty() : MaskedFeatures.flaw(maker.plan(), feature);
        if (masked.isPresent()) {
            return List.of(maker.leftOut(masked.get()));
        } else if (feature instanceof Feature.Index index) {
            return key.feature().equals(Job.KEY) ? key(maker, index) : sql.index(maker, index);
        } else if (feature instanceof Feature.Default value) {
            return sql.columnDefault(maker, value);
        } else if (feature instanceof Feature.Check check) {
            return sql.check(maker, check);
        } else if (feature instanceof Feature.ForeignKey reference) {
            return foreignKey(maker, reference);
        }
        Optional<String> lack = lackOf(key, feature);
        if (lack.isEmpty()
                && feature instanceof Partition.Part part
                && part.feature() instanceof Feature.ForeignKey reference) {
            lack = Optional.ofNullable(
                    new ForeignKeyAnalysis(maker.plan(), reference, scope.table(reference.parent())).flaw());
        }
        return lack.isPresent() ? List.of(maker.leftOut(lack.get())) : sql.other(maker, feature);
    }

    /** A table is created with its NOT NULLs, and its key's are never lost. */
    private List<BuildStep> notNull(BuildStep.Maker maker, Feature.NotNull required) throws SQLException {
        TablePlan table = maker.plan();
        int place = table.output().columnNames().indexOf(required.column());
        ColumnMask mask = table.concealment().maskOf(required.column());
        boolean isSentAsNull = mask != null && (mask.kind() == Mask.Kind.DERIVED || mask.kind() == Mask.Kind.SET_NULL);
        return place < 0 || isSentAsNull || table.output().key().contains(place) || !present.containsKey(table.id())
                ? List.of()
                : sql.notNull(maker, table.output().columns().get(place));
    }

    private List<BuildStep> key(BuildStep.Maker maker, Feature.Index wanted) throws SQLException {
        Optional<Feature.Index> has =
                Optional.ofNullable(present.get(maker.plan().id())).flatMap(TargetFeatures::key);
        return has.isPresent() && maker.plan().isIn(sql.dialect()) ? sql.key(maker, wanted, has.get()) : List.of();
    }

    private List<BuildStep> foreignKey(BuildStep.Maker maker, Feature.ForeignKey key) throws SQLException {
        if (!scope.has(key.parent())) {
            return List.of(maker.leftOut(notInScope(key.parent())));
        }
        TablePlan parent = scope.table(key.parent());
        ForeignKeyAnalysis analysis = new ForeignKeyAnalysis(maker.plan(), key, parent);
        String flaw = analysis.flaw();
        return flaw != null
                ? List.of(maker.leftOut(flaw))
                : sql.foreignKey(
                        maker,
                        key,
                        new FeatureSql.Reference(sql.nameOf(parent), analysis.isProven(), analysis.orphans(sql)));
    }

    /** Returns why the target will not have all that the feature reads and rests on. */
    private Optional<String> lackOf(FeatureKey key, Feature feature) {
        for (Feature.Read read : feature.reads()) {
            if (!scope.has(read.table())) {
                return Optional.of(notInScope(read.table()));
            }
            String excluded = firstExcluded(scope.table(read.table()), read.columns());
            if (excluded != null) {
                return Optional.of("the column %s of %s is not delivered".formatted(excluded, read.table()));
            }
        }
        return dependencies(key).stream()
                .flatMap(first -> Stream.ofNullable(jobs.get(first)))
                .filter(first -> !first.isWanted() && !first.notes().isEmpty())
                .findFirst()
                .map(first ->
                        "it needs %s, which is left out".formatted(first.entry().what()));
    }

    private static String notInScope(TableName table) {
        return "%s is not among the pipeline's tables".formatted(table);
    }
}
