package io.penstock.sources.judge;

import io.penstock.model.scope.Scopes;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds the scopes that must judge a change. */
public final class Routes {
    private final Map<Long, Route> byTable = new HashMap<>();
    private Scopes scopes;

    public Routes(Scopes scopes) {
        this.scopes = scopes;
    }

    /** Returns the route of one table that these scopes have by these plans. */
    public static Route among(List<Route.Holder> holders) {
        return new Route(holders);
    }

    /** Returns the route of a table, by the plan that the log is read with. */
    public Route of(TablePlan table) {
        Route route = byTable.get(table.id());
        if (route == null) {
            route = new Route(IntStream.range(0, scopes.size())
                    .filter(index -> scopes.get(index).has(table.id())
                            && !scopes.get(index).table(table.id()).copyOnly())
                    .mapToObj(index -> new Route.Holder(index, scopes.get(index).table(table.id())))
                    .toList());
            byTable.put(table.id(), route);
        }
        return route;
    }

    public void reshape(TablePlan table, UnaryOperator<Scopes> change) {
        scopes = change.apply(scopes);
        byTable.remove(table.id());
    }
}
