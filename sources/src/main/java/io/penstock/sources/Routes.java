package io.penstock.sources;

import io.penstock.model.table.Scopes;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds the scopes that must judge a change. */
final class Routes {
    private Scopes scopes;
    private final Map<Long, Route> byTable = new HashMap<>();

    Routes(Scopes scopes) {
        this.scopes = scopes;
    }

    boolean isSole() {
        return !scopes.several();
    }

    /** For one of several scopes' tables, as it is read. */
    Route of(TablePlan table) {
        return byTable.computeIfAbsent(
                table.id(),
                id -> new Route(IntStream.range(0, scopes.size())
                        .filter(place -> scopes.get(place).has(id)
                                && !scopes.get(place).table(id).copyOnly())
                        .mapToObj(place ->
                                new Route.Holder(place, scopes.get(place).table(id)))
                        .toList()));
    }

    void reshape(TablePlan table) {
        scopes = scopes.reshaped(Map.of(table.id(), table.shape()));
        byTable.remove(table.id());
    }
}
