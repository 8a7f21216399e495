package io.penstock.sinks.sql.audit;

import io.penstock.dialects.plain.SchemaObject;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the defaults, counters, constraints and indexes of a source's tables that the target's catalog does not show, whoever was to build them. */
final class FeatureComparison {

    private final TargetDatabase database;
    private final Scope scope;
    private final boolean isOneProduct;
    private final StepExecutor executor;
    private final FeatureSql sql;
    private final List<SchemaDifference> found = new ArrayList<>();
    // These come last, since they may need the unique indexes of other tables.
    private final List<SchemaDifference> ofForeignKeys = new ArrayList<>();

    FeatureComparison(TargetDatabase database, Scope scope, boolean isOneProduct) throws SQLException {
        this.database = database;
        this.scope = scope;
        this.isOneProduct = isOneProduct;
        this.executor = database.stepExecutor();
        this.sql = executor.sql(scope);
    }

    List<SchemaDifference> differences(Map<Long, List<Feature>> wanted) throws SQLException {
        Map<Long, List<Feature>> present = sql.present(scope.tables());
        for (TablePlan table : scope.tables()) {
            new OfTable(table, wanted.getOrDefault(table.id(), List.of()), present.getOrDefault(table.id(), List.of()))
                    .compare();
        }
        return Stream.concat(found.stream(), ofForeignKeys.stream()).toList();
    }

    private final class OfTable {
        private final TablePlan table;
        private final List<Feature> wanted;
        private final List<Feature> present;
        private final FeatureMatch match;
        private final boolean isOneDialect;
        private final List<BuildStep> earlier = new ArrayList<>();
        private final Map<String, Column> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

        OfTable(TablePlan table, List<Feature> wanted, List<Feature> present) {
            this.table = table;
            this.wanted = wanted;
            this.present = present;
            this.match = new FeatureMatch(table, isOneProduct);
            this.isOneDialect = table.isIn(sql.dialect());
            database.plain().columns(sql.nameOf(table)).forEach(column -> columns.put(column.name(), column));
        }

        void compare() throws SQLException {
            for (Column column : table.output().columns()) {
                compareColumn(column);
            }
            // A column that the file leaves out is not missed, and nor is what reads it.
            for (Feature original : wanted) {
                Feature feature = isOneDialect ? sql.withOurNames(table, original) : original;
                if (!table.output().columnNames().containsAll(feature.columns())) {
                    continue;
                }
                if (feature instanceof Feature.Default value) {
                    compareDefault(value);
                } else if (feature instanceof Index index) {
                    compareIndex(index);
                } else if (feature instanceof Feature.Check check) {
                    compareCheck(check);
                } else if (feature instanceof Feature.ForeignKey key) {
                    compareForeignKey(key);
                } else if (feature instanceof Feature.Other other && isMissed(other)) {
                    found.add(lacking(other.label(), List.of()));
                }
            }
        }

        private void compareColumn(Column column) throws SQLException {
            Column there = columns.get(column.name());
            if (there == null) {
                found.add(lacking("the column " + column.name(), List.of()));
            } else if (column.generation() != null && there.generation() == null) {
                found.add(lacking("the expression for the generated column " + column.name(), List.of()));
            } else if (there.nullable() && wanted.contains(new Feature.NotNull(column.name()))) {
                String label = new Feature.NotNull(column.name()).label();
                // There is no step if the file has some values replaced by NULL.
                List<BuildStep> steps = sql.notNull(maker(label), column).stream()
                        .filter(step -> step.kind().isMain())
                        .toList();
                if (!steps.isEmpty()) {
                    found.add(lacking(label, steps));
                }
            }
        }

        private void compareDefault(Feature.Default value) throws SQLException {
            Feature.Default there = all(Feature.Default.class)
                    .filter(other -> other.column().equalsIgnoreCase(value.column()))
                    .findFirst()
                    .orElse(null);
            if (value.portable().renewed()
                    && (there == null || !there.portable().renewed())
                    && (isOneDialect || !hasTrigger())) {
                found.add(lacking(
                        "ON UPDATE CURRENT_TIMESTAMP for " + value.column(),
                        isOneDialect ? stepsOf(value) : List.of()));
            }
            if (value.counter()) {
                if (!isNumbered(value.column())) {
                    found.add(lacking("the counter for " + value.column(), stepsOf(value)));
                } else if (isOneDialect && there != null && refusesGivenValues(there) && !refusesGivenValues(value)) {
                    found.add(SchemaDifference.unlike(
                            labelled("the counter for " + value.column()),
                            "ALTER TABLE %s ALTER COLUMN %s SET GENERATED BY DEFAULT;"
                                    .formatted(
                                            database.sqlName(table),
                                            database.plain().quote(there.column()))));
                }
            } else if (there == null && value.portable().kind() != PortableDefault.Kind.NONE) {
                found.add(lacking(value.label(), stepsOf(value)));
            } else if (there != null && !match.ofDefault(value, there)) {
                found.add(SchemaDifference.unlike(labelled(value.label()), statements(stepsOf(value))));
            }
        }

        private static boolean refusesGivenValues(Feature.Default counter) {
            return counter.sql().startsWith("ADD GENERATED ALWAYS");
        }

        /** Another engine's plain index is missed only if it can be built here. */
        private void compareIndex(Index index) throws SQLException {
            boolean uniqueInShards = wanted.stream()
                    .anyMatch(other -> other.label().equals(index.uniqueness("").label()));
            Index whole = uniqueInShards
                    ? new Index(
                            index.name() + "_unique",
                            true,
                            index.form(),
                            index.columns(),
                            index.parts(),
                            index.sql(),
                            index.needs(),
                            null)
                    : index;
            if (all(Index.class).anyMatch(other -> match.ofIndex(whole, other))) {
                return;
            }
            String label = index.form() == Index.Form.PRIMARY
                    ? "the primary key"
                    : whole.unique() ? "the unique index " + index.name() : index.label();
            List<BuildStep> steps = sql.index(maker(label), whole);
            boolean isBuildable = steps.stream().allMatch(BuildStep::isPending);
            if (all(Index.class)
                            .anyMatch(other -> other.name().equals(whole.name()) && other.form() != Index.Form.PRIMARY)
                    && (isOneDialect || whole.unique())) {
                found.add(unlike(label, BuildStep.Kind.INDEX, whole.name(), steps));
            } else if (whole.unique() || isOneDialect || isBuildable) {
                found.add(lacking(label, steps));
            }
        }

        private void compareCheck(Feature.Check check) throws SQLException {
            // MariaDB's JSON is text with such a check.
            boolean comesWithType = check.sql().matches("CHECK \\(+json_valid\\(`[^`]*`\\)+")
                    && check.columns().stream()
                            .map(columns::get)
                            .allMatch(column ->
                                    column != null && column.portable().family() == PortableType.Family.JSON);
            if (comesWithType
                    || all(Feature.Check.class).anyMatch(other -> match.ofCheck(check, other))
                    || all(Feature.Other.class).anyMatch(other -> other.label().equals(check.label()))) {
                return;
            }
            Optional<Feature.Check> worded = isOneDialect ? Optional.of(check) : sql.translate(table, check);
            List<BuildStep> steps = worded.isPresent() ? sql.check(maker(check.label()), worded.get()) : List.of();
            if (hasNamesake(check)) {
                found.add(unlike(check.label(), BuildStep.Kind.CHECK, check.name(), steps));
            } else if (worded.isPresent()) {
                found.add(lacking(check.label(), steps));
            } else {
                found.add(SchemaDifference.lacking(
                        "%s, which is %s at the source".formatted(labelled(check.label()), check.sql()), null));
            }
        }

        private void compareForeignKey(Feature.ForeignKey key) throws SQLException {
            TablePlan parent = scope.has(key.parent()) ? scope.table(key.parent()) : null;
            TableName there = parent == null ? database.nameOf(key.parent(), table) : sql.nameOf(parent);
            List<Feature.ForeignKey> joining = all(Feature.ForeignKey.class)
                    .filter(other -> FeatureMatch.joinsAlike(key, there, other))
                    .toList();
            if (!joining.isEmpty()) {
                if (joining.stream().noneMatch(other -> match.actsAlike(key.rules(), other.rules()))) {
                    ofForeignKeys.add(unlike(
                            key.label(),
                            BuildStep.Kind.FOREIGN_KEY,
                            joining.get(0).name(),
                            parent == null ? List.of() : stepsOf(key, parent)));
                }
            } else if (parent == null) {
                ofForeignKeys.add(SchemaDifference.lacking(
                        "%s, whose parent %s is not among the pipeline's tables"
                                .formatted(labelled(key.label()), key.parent()),
                        null));
            } else {
                ofForeignKeys.add(lacking(key.label(), stepsOf(key, parent)));
            }
        }

        private List<BuildStep> stepsOf(Feature.ForeignKey key, TablePlan parent) throws SQLException {
            List<BuildStep> steps = new ArrayList<>();
            for (Feature worded :
                    isOneDialect ? List.<Feature>of(key) : sql.translator().translate(table, key, parent)) {
                if (worded instanceof Feature.ForeignKey own) {
                    steps.addAll(sql.foreignKey(
                            maker(key.label()), own, new FeatureSql.Reference(sql.nameOf(parent), true, "")));
                }
            }
            return steps;
        }

        private List<BuildStep> stepsOf(Feature.Default value) throws SQLException {
            PortableDefault.Kind kind = value.portable().kind();
            List<Feature> worded = isOneDialect
                    ? List.of(value)
                    : kind == PortableDefault.Kind.NONE || kind == PortableDefault.Kind.EXPRESSION
                            ? List.of()
                            : sql.translator().translate(table, List.of(value));
            return !worded.isEmpty()
                            && worded.get(0) instanceof Feature.Default own
                            && !own.sql().isEmpty()
                    ? sql.columnDefault(maker(value.label()), own)
                    : List.of();
        }

        /** A counter, a default or a check that is never carried over is known only by its name. */
        private boolean isMissed(Feature.Other other) {
            if (other.label().startsWith("the counter ")) {
                return database.plain().counters(sql.nameOf(table)).isEmpty();
            }
            boolean counts = other.label().startsWith("the check ")
                    || table.output().columnNames().stream()
                            .anyMatch(column -> other.label().equals("the default for " + column));
            return counts && !hasNamesake(other);
        }

        private boolean isNumbered(String column) {
            return database.plain().counters(sql.nameOf(table)).stream()
                    .anyMatch(use -> use.column().equalsIgnoreCase(column));
        }

        private boolean hasTrigger() {
            return database.plain().objects(List.of(sql.nameOf(table))).stream()
                    .anyMatch(object -> object.kind() == SchemaObject.Kind.TRIGGER && object.table() != null);
        }

        private boolean hasNamesake(Feature feature) {
            return present.stream()
                    .map(other -> other.label().replaceFirst("^the sequence ", "the default "))
                    .anyMatch(feature.label()::equalsIgnoreCase);
        }

        private <T extends Feature> Stream<T> all(Class<T> kind) {
            return present.stream().filter(kind::isInstance).map(kind::cast);
        }

        private SchemaDifference lacking(String label, List<BuildStep> steps) throws SQLException {
            return SchemaDifference.lacking(labelled(label), statements(steps));
        }

        /** Returns a difference with the statements that drop the target's feature, which has this name, and build the source's. */
        private SchemaDifference unlike(String label, BuildStep.Kind kind, String name, List<BuildStep> steps)
                throws SQLException {
            String build = statements(steps);
            Optional<String> drop = executor.dropSql(kind, sql.nameOf(table), name);
            return SchemaDifference.unlike(
                    labelled(label), build == null || drop.isEmpty() ? null : drop.get() + ";\n" + build);
        }

        private String labelled(String label) {
            return label + " of " + table.name();
        }

        private BuildStep.Maker maker(String label) {
            return new BuildStep.Maker(table, sql.nameOf(table), label);
        }

        /** Returns the statements, one to a line. Returns null unless they would build all of it. */
        private @Nullable String statements(List<BuildStep> steps) throws SQLException {
            if (steps.isEmpty() || !steps.stream().allMatch(BuildStep::isPending)) {
                return null;
            }
            StringJoiner lines = new StringJoiner("\n");
            for (BuildStep step : steps) {
                lines.add(executor.statement(step, earlier) + ";");
                earlier.add(step);
            }
            return lines.toString();
        }
    }
}
