package io.penstock.model.table;

import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Filter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Lets one read of a table serve several scopes. */
public final class ServingPlan {
    private ServingPlan() {}

    /** Returns a plan by which the log gives all that these plans of one table deliver or test. Its filter passes every row. */
    public static TablePlan of(List<TablePlan> plans) {
        TablePlan first = plans.get(0);
        if (plans.size() == 1) {
            return first;
        }
        List<Integer> places =
                IntStream.range(0, first.source().columns().size()).boxed().toList();
        List<Integer> tested = places.stream()
                .filter(place -> plans.stream().anyMatch(plan -> plan.filterReads(place)))
                .toList();
        Map<String, List<TypeDefinition>> types = new HashMap<>();
        plans.forEach(plan -> types.putAll(plan.shape().typeDefinitions()));
        Map<String, String> fills = new HashMap<>();
        plans.forEach(plan -> fills.putAll(plan.history().fills()));
        TablePlan plan = new TablePlan(
                        first.dialect(),
                        first.source(),
                        places.stream()
                                .filter(place -> plans.stream().anyMatch(each -> each.needs(place)))
                                .toList(),
                        tested.isEmpty() ? null : new Filter("true", tested, new Condition.Opaque()),
                        types)
                .watching(plans)
                .concealing(Concealment.forServing(plans))
                .withOrigins(first.origins())
                .withFormerNames(first.formerNames())
                .withHistory(new ColumnHistory(first.history().past(), fills));
        return first.tracking() == Tracking.NAMED_KEY ? plan.byNamedKey() : plan;
    }
}
