package io.penstock.sinks.postgres.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.KeyOperators;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresPortableTypes;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.value.Conversion;
import io.penstock.sinks.sql.value.Conversions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the target whose columns are known to suit its source table's.
 *
 * @param written the target's own columns that we write: all that are delivered, but for those it generates itself
 * @param places where each of them is in a delivered row
 * @param conversions by place in a delivered row
 * @param key the target's columns for the source's key, in the same order
 * @param constrained whether rows from different moments could break one of its constraints, or an identity column forbids updates
 */
public record PostgresTable(
        TablePlan plan,
        long oid,
        List<Column> written,
        List<Integer> places,
        Conversions conversions,
        List<Column> key,
        KeyOperators operators,
        boolean constrained,
        boolean partitioned) {
    /** The schema of Penstock's own tables. */
    public static final String OWN_SCHEMA = "penstock";

    private static final String DESCRIBE = """
            WITH tree AS (SELECT ?::oid AS oid UNION SELECT relid FROM pg_partition_tree(?::oid))
            SELECT c.relkind = 'p' OR (c.relkind = 'r' AND c.relpersistence = 'p' AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)),
                EXISTS (SELECT FROM pg_index WHERE indrelid = ANY (ARRAY(TABLE tree)) AND (indisunique OR indisexclusion) GROUP BY indrelid HAVING count(*) > 1)
                OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY (ARRAY(TABLE tree)) AND contype = 'c')
                OR EXISTS (SELECT FROM pg_attribute a WHERE attrelid = c.oid AND attidentity = 'a' AND NOT EXISTS (
                    SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY (indkey))),
                   c.relkind = 'p'
            FROM pg_class c WHERE c.oid = ?::oid
            """;

    // A crash empties an unlogged partition and leaves the progress row, and a foreign one is not in our transaction.
    private static final String ODD_PARTITION = """
            SELECT format('its partition %s %s', p.oid::regclass,
                CASE WHEN p.relkind = 'f' THEN 'is foreign' WHEN p.relpersistence <> 'p' THEN 'is unlogged' ELSE 'generates a column in its own way' END)
            FROM pg_partition_tree(?::oid) AS tree JOIN pg_class p ON p.oid = tree.relid
            WHERE tree.isleaf AND (p.relkind = 'f' OR p.relpersistence <> 'p' OR EXISTS (
                SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
                WHERE adrelid = p.oid AND attgenerated <> ''
                EXCEPT SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
                WHERE adrelid = ?::oid AND attgenerated <> ''))
            """;

    private record Traits(boolean plain, boolean constrained, boolean partitioned) {}

    public static TableName nameOf(TablePlan plan) {
        return plan.targetName().qualified(TableName.PUBLIC);
    }

    /** Returns the type that a created column gets, unless {@code types} chooses another. */
    public static String typeFor(TablePlan plan, Column source) {
        return plan.isIn(PostgresSql.DIALECT) ? source.type() : PostgresPortableTypes.holding(source.portable());
    }

    public static PostgresTable require(Session session, TablePlan plan) throws SQLException {
        return find(session, plan).orElseThrow(() -> TargetRefusals.dropped(plan));
    }

    /** Finds the table for a job that resumes, without comparing types: only the log can tell whether the source has altered one meanwhile. */
    public static Optional<PostgresTable> findDespiteTypes(Session session, TablePlan plan) throws SQLException {
        return find(session, plan, false);
    }

    /** Returns empty if there is no such table; refuses one of the wrong shape, with all that is wrong. */
    public static Optional<PostgresTable> find(Session session, TablePlan plan) throws SQLException {
        return find(session, plan, true);
    }

    private static Optional<PostgresTable> find(Session session, TablePlan plan, boolean comparesTypes)
            throws SQLException {
        Optional<Long> found = PostgresCatalog.findOid(session, nameOf(plan));
        if (found.isEmpty()) {
            return Optional.empty();
        }
        long oid = found.get();
        Traits traits = session.queryOne(
                DESCRIBE, row -> new Traits(row.getBoolean(1), row.getBoolean(2), row.getBoolean(3)), oid, oid, oid);
        if (!traits.plain()) {
            throw TargetRefusals.wrongShape(plan, "it is not a plain logged or partitioned table");
        }
        Findings mismatches = new Findings();
        if (traits.partitioned()) {
            session.query(ODD_PARTITION, row -> row.getString(1), oid, oid)
                    .forEach(evidence -> mismatches.problem(TargetRefusals.wrongShape(plan, evidence)));
        }
        Map<String, Attribute> attributes = new LinkedHashMap<>();
        PostgresCatalog.attributes(session, oid)
                .forEach(attribute -> attributes.put(attribute.column().name(), attribute));

        List<Conversion> conversions = new ArrayList<>();
        for (Column source : plan.output().columns()) {
            mismatches.attempt(() -> session.run(
                    "inspect " + plan.name(),
                    () -> conversions.add(match(session, plan, source, attributes.get(source.name()), comparesTypes))));
        }
        for (Attribute extra : attributes.values()) {
            if (!plan.output().columnNames().contains(extra.column().name())
                    && !extra.column().nullable()
                    && !extra.hasDefault()) {
                mismatches.problem(TargetRefusals.unfilledColumn(plan, extra.column()));
            }
        }
        if (!plan.copyOnly() && !hasKey(session, plan, oid)) {
            mismatches.problem(TargetRefusals.wrongShape(
                    plan,
                    "it has no primary or unique key on (%s) that is not deferrable"
                            .formatted(PostgresSql.names(plan.output().keyColumns()))));
        }
        mismatches.throwAllProblems();

        List<Column> columns = plan.output().columnNames().stream()
                .map(name -> requireNonNull(attributes.get(name)).column())
                .toList();
        List<Integer> places = IntStream.range(0, columns.size())
                .filter(place -> columns.get(place).generation() == null)
                .boxed()
                .toList();
        List<Column> key = plan.output().key().stream().map(columns::get).toList();
        return Optional.of(new PostgresTable(
                plan,
                oid,
                places.stream().map(columns::get).toList(),
                places,
                new Conversions(conversions),
                key,
                KeyOperators.of(session, nameOf(plan), key),
                traits.constrained() && !plan.copyOnly(),
                traits.partitioned()));
    }

    private static Conversion match(
            Session session, TablePlan plan, Column source, @Nullable Attribute target, boolean comparesTypes)
            throws SQLException {
        if (target == null) {
            throw TargetRefusals.missingColumn(plan, source);
        }
        Conversion conversion = new PostgresColumnTypes(session, plan).require(source, target.column());
        TypeComparison types = new TypeComparison(session, plan);
        if (comparesTypes) {
            types.requireSame(source, target);
        }
        Column.Generation generation = target.column().generation();
        if (generation == null || !isMoved(session, plan, source.generation(), generation)) {
            TargetRefusals.requireSameGeneration(plan, source, target.column());
        }
        if (plan.output().keyColumns().contains(source)
                && !target.deterministicCollation()
                && !types.hasSameCollation(source, target)) {
            throw TargetRefusals.mergingCollation(plan, source);
        }
        return conversion;
    }

    /** Returns whether the target's is the source's, with the names that its functions and types have here. */
    private static boolean isMoved(
            Session session, TablePlan plan, Column.@Nullable Generation source, Column.Generation target)
            throws SQLException {
        return source != null
                && new MovedNames(session, new Scope("", List.of(plan)))
                        .in(source.sql())
                        .equals(target.sql());
    }

    public static boolean hasKey(Session session, TablePlan plan, long oid) throws SQLException {
        Set<String> names =
                plan.output().keyColumns().stream().map(Column::name).collect(Collectors.toSet());
        return PostgresCatalog.uniqueIndexes(session, oid).stream()
                .anyMatch(index ->
                        index.immediate() && Set.copyOf(index.columns()).equals(names));
    }

    public String sqlName() {
        return PostgresSql.quote(nameOf(plan));
    }

    static String of(String relation, List<Column> columns) {
        return columns.stream()
                .map(column -> relation + "." + PostgresSql.quote(column.name()))
                .collect(joining(", "));
    }

    /** Returns a condition that two relations' rows are the same. They compare as text, which every type has, and which tells 1.0 from 1.00. */
    String sameRow(String left, String right) {
        return "ROW(%s)::text = ROW(%s)::text".formatted(of(left, written), of(right, written));
    }

    /** Returns a condition that two relations' rows have the same key. */
    String sameKey(String left, String right) {
        IntFunction<String> name =
                index -> "." + PostgresSql.quote(key.get(index).name());
        return operators.equal(index -> left + name.apply(index), index -> right + name.apply(index));
    }
}
