package io.penstock.sinks.postgres.ddl;

import static io.penstock.dialects.postgres.PostgresSql.literal;
import static io.penstock.dialects.postgres.PostgresSql.quote;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.codec.Digest;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Statements;
import io.penstock.model.structure.Feature.Timing;
import io.penstock.model.structure.Partition;
import io.penstock.model.structure.TableClause;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.postgres.write.MovedNames;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.BuildStep.Maker;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Words what a Postgres source has beside its tables' indexes, defaults and constraints. */
final class PostgresObjectSql {
    private static final String KEY =
            "SELECT coalesce(pg_get_partkeydef(oid), '') FROM pg_class WHERE oid = to_regclass(?)";
    // A name is not taken if one of the table's own partitions is about to give it up.
    private static final String IS_NAME_TAKEN =
            "SELECT coalesce(coalesce(pg_partition_root(to_regclass(?)), to_regclass(?)) <> to_regclass(?), false)";

    private final Session session;
    private final MovedNames names;
    private final Prerequisites prerequisites;
    // The partition keys come by the tables' ids. That of a plain table is the empty text, and a missing table has
    // none.
    private final Map<Long, Optional<String>> keys = new HashMap<>();
    private final Set<Long> toBePartitioned = new HashSet<>();
    // These are the ids of the partitions that do not have their own names here.
    private final Map<Long, Set<String>> misnamed = new HashMap<>();

    PostgresObjectSql(Session session, MovedNames names, Prerequisites prerequisites) {
        this.session = session;
        this.names = names;
        this.prerequisites = prerequisites;
    }

    List<BuildStep> steps(Maker maker, Feature feature) throws SQLException {
        if (maker.owner() != null
                && !(feature instanceof Partition)
                && feature.dependsOn().stream()
                        .anyMatch(misnamed.getOrDefault(maker.plan().id(), Set.of())::contains)) {
            return List.of(maker.leftOut("the target does not have its partition under that name"));
        } else if (feature instanceof Feature.Worded worded) {
            return worded(maker, worded);
        } else if (feature instanceof Feature.Uncarried object) {
            boolean isThere = !object.probe().isEmpty()
                    && !session.queryAsIs(object.probe(), row -> true).isEmpty();
            return isThere ? List.of() : List.of(maker.leftOut(object.reason()));
        } else if (feature instanceof TableClause clause) {
            return clause(maker, clause);
        } else if (feature instanceof Partition partition) {
            return partition(maker, partition);
        }
        Partition.Part part = (Partition.Part) feature;
        return part.feature() instanceof Feature.Other other
                ? List.of(maker.leftOut(other.reason()))
                : prerequisites.before(
                        maker, part, List.of(maker.worded(Timing.ONCE_LIVE, names.in(PartitionParts.of(part)))));
    }

    boolean isPartitioned(TablePlan table) throws SQLException {
        return keyOf(table).map(key -> !key.isEmpty()).orElse(toBePartitioned.contains(table.id()));
    }

    private List<BuildStep> worded(Maker maker, Feature.Worded feature) {
        Optional<String> flaw = names.flawOf(feature);
        if (flaw.isPresent()) {
            return List.of(maker.leftOut(flaw.get()));
        }
        Statements sql = names.in(feature.sql());
        if (sql.create().startsWith("REFRESH ")) {
            // Like a validation, it only reads the tables, and can take long.
            return List.of(
                    maker.onceLive(Kind.VALIDATION, "", sql.create()),
                    maker.worded(
                            feature.timing(), new Statements(Statements.NOTHING, null, sql.drop(), sql.probe(), null)));
        }
        return List.of(maker.worded(feature.timing(), sql));
    }

    /** The table has got the clause when it was created, or never will. So its step only says which. */
    private List<BuildStep> clause(Maker maker, TableClause clause) throws SQLException {
        TablePlan table = maker.plan();
        String column = clause.generated();
        if (clause.columns().stream().anyMatch(table.onTarget().types()::containsKey)) {
            return List.of(maker.leftOut("`types` gives one of its columns another type"));
        } else if (table.output().keyColumns().stream().map(Column::name).anyMatch(key -> key.equals(column))) {
            return List.of(maker.leftOut("the column is part of the key by which rows are written"));
        }
        String probe = (column == null
                        ? "SELECT 1 FROM pg_partitioned_table WHERE partrelid = to_regclass(%s)"
                        : "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attgenerated <> '' AND attname = %s")
                .formatted(literal(quote(maker.table())), literal(String.valueOf(column)));
        String refusal =
                "the %s was made without it, and cannot gain it".formatted(column == null ? "table" : "column");
        String test = "DO "
                + literal("BEGIN IF NOT EXISTS (%s) THEN RAISE EXCEPTION '%s'; END IF; END".formatted(probe, refusal));
        List<BuildStep> steps = prerequisites.before(
                maker, clause, List.of(maker.worded(Timing.WITH_TABLES, new Statements(test, test, "", "", null))));
        if (column == null && steps.stream().allMatch(BuildStep::isPending)) {
            toBePartitioned.add(table.id());
        }
        return steps;
    }

    /** A table that is plain, or partitioned in its own way, has its own places for the rows. */
    private List<BuildStep> partition(Maker maker, Partition partition) throws SQLException {
        TablePlan table = maker.plan();
        TableName name = names.of(partition.place().name());
        boolean isAlike = keyOf(table)
                .map(names.in(partition.path().get(0).parentKey())::equals)
                .orElse(toBePartitioned.contains(table.id()));
        if (!isAlike || session.holds(IS_NAME_TAKEN, quote(name), quote(name), quote(maker.table()))) {
            misnamed.computeIfAbsent(table.id(), any -> new HashSet<>()).add(partition.id());
        }
        if (!isAlike) {
            return List.of();
        }
        String spare = IndexNames.fitted(name.name() + "_"
                + Digest.hex(List.of(maker.table().toString(), partition.id())).substring(0, 8));
        String key = partition.key();
        boolean isTaken = misnamed.getOrDefault(table.id(), Set.of()).contains(partition.id());
        // Its statement changes once the name is free, and is then run again.
        BuildStep step = maker.partition(
                name,
                PartitionSql.of(
                        maker.table(),
                        partition,
                        isTaken ? new TableName(name.schema(), spare) : name,
                        spare,
                        key == null ? null : names.in(key)));
        return isTaken
                ? List.of(
                        step,
                        maker.labelled("the name of " + partition.label())
                                .leftOut("the target has another table that is called so"))
                : List.of(step);
    }

    private Optional<String> keyOf(TablePlan table) throws SQLException {
        Optional<String> key = keys.get(table.id());
        if (key == null) {
            key = SearchPath.ours(
                    session,
                    () -> session.queryFirst(KEY, row -> row.getString(1), quote(PostgresTable.nameOf(table))));
            keys.put(table.id(), key);
        }
        return key;
    }
}
