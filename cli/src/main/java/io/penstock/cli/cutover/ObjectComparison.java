package io.penstock.cli.cutover;

import static java.util.Objects.requireNonNull;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.SchemaObject;
import io.penstock.dialects.plain.SchemaObject.Kind;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.structure.Wording;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Finds the source's views, routines, triggers, sequences, partitions and the like that the target lacks, or has in another form. */
final class ObjectComparison {
    private static final Set<Kind> IN_NO_SCHEMA = Set.of(Kind.EXTENSION, Kind.CONSTRAINT, Kind.TRIGGER, Kind.RULE);
    private static final Set<Kind> NAMING_NO_TABLE =
            Set.of(Kind.TYPE, Kind.SEQUENCE, Kind.PARTITIONING, Kind.PARTITION, Kind.CONSTRAINT);

    private final SourceAndTarget ends;
    private final Scope scope;
    private final List<SchemaObject> onTarget;
    private final boolean isOneDialect;
    private final boolean isOneProduct;
    private final boolean keepsNames;

    ObjectComparison(SourceAndTarget ends, Scope scope) {
        this.ends = ends;
        this.scope = scope;
        PlainDatabase target = ends.target().plain();
        this.onTarget = target.objects(
                scope.tables().stream().map(table -> moved(table.name())).toList());
        this.isOneDialect = ends.source().dialect().equals(target.dialect());
        this.isOneProduct = ends.source().product().equals(target.product());
        this.keepsNames = scope.tables().stream()
                .allMatch(table -> table.targetName().equals(table.name())
                        && table.onTarget().schemas().isEmpty());
    }

    /** The test tells, by table and columns, the foreign keys that are not to be reported. */
    List<SchemaDifference> differences(BiPredicate<TableName, List<String>> isExcused) {
        List<SchemaDifference> found = new ArrayList<>();
        ends.source().objects(scope.tables().stream().map(TablePlan::name).toList()).stream()
                .filter(wanted ->
                        wanted.needed() && (isOneDialect || wanted.kind().isMissedAcrossEngines()))
                .filter(wanted -> wanted.kind() != Kind.FOREIGN_KEY
                        || !isExcused.test(requireNonNull(wanted.table()), wanted.columns()))
                .sorted(Comparator.comparing(SchemaObject::kind))
                .forEach(wanted -> compare(wanted).ifPresent(found::add));
        return found;
    }

    private Optional<SchemaDifference> compare(SchemaObject wanted) {
        TableName table = wanted.table() == null ? null : moved(wanted.table());
        List<SchemaObject> ofKind = onTarget.stream()
                .filter(other -> other.kind() == wanted.kind() && Objects.equals(other.table(), table))
                .toList();
        List<SchemaObject> named =
                ofKind.stream().filter(other -> hasName(other, wanted)).toList();
        // A part of a table does the same under any name.
        if (named.stream().anyMatch(other -> !canCompare(wanted, other) || isLike(wanted, other))
                || (table != null
                        && !wanted.definition().isEmpty()
                        && ofKind.stream().anyMatch(other -> isLike(wanted, other)))
                || isCoveredOtherwise(wanted, named)) {
            return Optional.empty();
        }
        String sql = isOneProduct && keepsNames && wanted.sql() != null ? wanted.sql() + ";" : null;
        return Optional.of(
                named.isEmpty()
                        ? SchemaDifference.lacking(wanted.label(), sql)
                        : SchemaDifference.unlike(
                                wanted.label(),
                                sql != null && sql.startsWith("CREATE OR REPLACE") ? clearing(wanted) + sql : null));
    }

    /** A view can be replaced only by one that begins with its columns. */
    private String clearing(SchemaObject wanted) {
        if (wanted.kind() != Kind.VIEW) {
            return "";
        }
        PlainDatabase target = ends.target().plain();
        return Collections.indexOfSubList(columnsOf(ends.source(), wanted.name()), columnsOf(target, wanted.name()))
                        == 0
                ? ""
                : "DROP VIEW %s;\n".formatted(target.quote(wanted.name()));
    }

    private static List<String> columnsOf(PlainDatabase database, TableName view) {
        return database.columns(view).stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    private boolean isCoveredOtherwise(SchemaObject wanted, List<SchemaObject> named) {
        TableName table = wanted.table() == null ? null : moved(wanted.table());
        return switch (wanted.kind()) {
            // If the target lacks the type, its columns have another one, which the job has accepted.
            case TYPE -> named.isEmpty();
            // A table without any partitions is reported once.
            case PARTITION ->
                onTarget.stream()
                        .noneMatch(other -> other.kind() == Kind.PARTITIONING && Objects.equals(other.table(), table));
            case FOREIGN_KEY ->
                ends.target().plain().references(requireNonNull(table)).stream()
                        .anyMatch(key -> key.only() == null && key.columns().equals(wanted.columns()));
            // Another engine has no materialized views, so a table or a view stands for one.
            case MATERIALIZED_VIEW ->
                !isOneDialect
                        && !ends.target().plain().columns(moved(wanted.name())).isEmpty();
            default -> false;
        };
    }

    private boolean hasName(SchemaObject other, SchemaObject wanted) {
        TableName name =
                wanted.table() != null || IN_NO_SCHEMA.contains(wanted.kind()) ? wanted.name() : moved(wanted.name());
        return isOneDialect
                ? other.name().equals(name)
                        && (wanted.kind() == Kind.PARTITION || Wording.same(other.place(), wanted.place()))
                : other.name().schema().equals(name.schema())
                        && other.name().name().equalsIgnoreCase(name.name());
    }

    /** Code that names tables is worded otherwise where they have other names. */
    private boolean canCompare(SchemaObject wanted, SchemaObject other) {
        return isOneProduct
                && (keepsNames || NAMING_NO_TABLE.contains(wanted.kind()))
                && !wanted.definition().isEmpty()
                && !other.definition().isEmpty();
    }

    /** On MySQL, a trigger's body is inside the test that keeps it from firing for the job. */
    private static boolean isLike(SchemaObject wanted, SchemaObject other) {
        Wording own = Wording.of(wanted.definition());
        Wording others = Wording.of(other.definition());
        return Wording.same(wanted.place(), other.place())
                && (own.equals(others)
                        || (wanted.kind() == Kind.TRIGGER
                                && others.words().contains("penstock")
                                && others.contains(own)));
    }

    private TableName moved(TableName name) {
        return ends.target()
                .nameOf(
                        name,
                        scope.has(name) ? scope.table(name) : scope.tables().get(0));
    }
}
