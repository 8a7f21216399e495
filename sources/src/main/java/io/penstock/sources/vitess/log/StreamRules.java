package io.penstock.sources.vitess.log;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.statement.Outlook;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the tablets are asked to send of each table. Rules are fixed for the life of a call, and one call serves all shards. */
final class StreamRules {
    private static final String EVERY_COLUMN = "select * from ";

    private final ShardColumns columns;
    private final int vitessVersion;
    private final Set<String> parents;
    // These go by the table's name.
    private final Map<String, String> wanted = new TreeMap<>();
    private Map<String, String> inForce = Map.of();

    /** @param parents the tables that cascade to captured ones. They are taken whole, since any of their rows may. */
    StreamRules(ShardColumns columns, int vitessVersion, Set<TableName> parents) {
        this.columns = columns;
        this.vitessVersion = vitessVersion;
        this.parents = parents.stream().map(TableName::name).collect(Collectors.toSet());
        this.parents.forEach(parent -> wanted.put(parent, EVERY_COLUMN + MysqlSql.quote(parent)));
    }

    /** Works the table's rule out anew, for the next call. */
    void revise(TablePlan plan, Collection<String> shards) {
        // A rule for a name that the tablet no longer knows can name no column.
        plan.formerNames()
                .inLog()
                .forEach(former -> wanted.put(former.name(), EVERY_COLUMN + MysqlSql.quote(former.name())));
        if (!parents.contains(plan.name().name())) {
            List<String> pushed = Pushdown.of(plan, vitessVersion).pushed();
            wanted.put(
                    plan.name().name(),
                    (takesAll(plan) ? EVERY_COLUMN : "select %s from ".formatted(names(plan, shards)))
                            + MysqlSql.quote(plan.name())
                            + (pushed.isEmpty() ? "" : " where " + String.join(" and ", pushed)));
        }
    }

    Map<String, String> forNewCall() {
        inForce = new TreeMap<>(wanted);
        return inForce;
    }

    boolean areOutdated() {
        return !wanted.equals(inForce);
    }

    /** Returns whether the present call names the columns of the table that has this name in the log. */
    boolean namesColumnsOf(TableName table) {
        return !inForce.getOrDefault(table.name(), EVERY_COLUMN).startsWith(EVERY_COLUMN);
    }

    private static boolean takesAll(TablePlan plan) {
        return plan.takesNewColumns()
                && IntStream.range(0, plan.source().columns().size()).allMatch(plan::needs);
    }

    /** A name that one shard lacks would fail the whole call. So a column is left out until all have it alike, and its rows are read back. */
    private String names(TablePlan plan, Collection<String> shards) {
        List<Map<String, String>> byShard =
                shards.stream().map(shard -> namesOn(shard, plan)).toList();
        Map<String, String> agreed = new HashMap<>(byShard.get(0));
        byShard.forEach(names -> agreed.entrySet().retainAll(names.entrySet()));
        if (!plan.source().keyColumns().stream().allMatch(column -> agreed.containsKey(column.name()))) {
            throw ScopeDefinition.schemaChanged(plan.name(), "its shards have other names for a column of its key");
        }
        return IntStream.range(0, plan.source().columns().size())
                .filter(plan::needs)
                .mapToObj(plan.source().columnNames()::get)
                .filter(agreed::containsKey)
                .map(name -> MysqlSql.quote(agreed.getOrDefault(name, name)))
                .collect(joining(", "));
    }

    /** Returns, by the plan's names, what the shard's tablet calls each column that its next rows have. The tablet goes by today's names. */
    private Map<String, String> namesOn(String shard, TablePlan plan) {
        Outlook outlook = columns.describe(shard, plan);
        List<String> here = outlook.table().schema().columnNames();
        Map<String, String> names = new HashMap<>();
        IntStream.range(0, here.size())
                .filter(place -> outlook.table().isLoggedAsRead(place, false))
                .mapToObj(here::get)
                .forEach(
                        name -> ColumnStep.nameAfter(outlook.steps(), name).ifPresent(today -> names.put(name, today)));
        return ColumnStep.carry(columns.owedBy(shard, plan), names);
    }
}
