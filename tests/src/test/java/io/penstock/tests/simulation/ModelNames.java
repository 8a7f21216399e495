package io.penstock.tests.simulation;

import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Link;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the catalog calls the model's tables now. The model itself goes by their first names, in which every later one ends. */
final class ModelNames {
    private final Map<String, TableName> now = new TreeMap<>();

    static String tableOf(Object name) {
        return name.toString().substring(name.toString().indexOf('_') + 1);
    }

    static String tableOf(TablePlan plan) {
        return tableOf(plan.name());
    }

    /** Those of a plan's own table and of the tables that its links name. */
    static List<TableName> usedBy(TablePlan plan) {
        return Stream.concat(
                        Stream.of(plan.name()),
                        Stream.ofNullable(plan.membership())
                                .flatMap(links -> links.family().allLinks().stream())
                                .map(Link::from))
                .toList();
    }

    TableName of(String table) {
        return now.getOrDefault(table, new TableName("", table));
    }

    /** Often to a name that it has had before, and that puts it in another place among the others. */
    void rename(String table, Random random) {
        now.put(table, new TableName("", List.of("", "x_", "y_").get(random.nextInt(3)) + table));
    }

    boolean isCurrent(TableName name) {
        return of(tableOf(name)).equals(name);
    }

    void require(TablePlan plan) {
        if (!isCurrent(plan.name())) {
            throw ScopeDefinition.schemaChanged(plan.name(), "there is no table of its name");
        }
    }
}
