package io.penstock.sources.vitess.copy;

import io.penstock.dialects.Session;
import io.penstock.model.access.Endpoint;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.mysql.shared.catalog.Cascade;
import io.penstock.sources.mysql.shared.catalog.CascadeFinder;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.log.StreamNotes;
import java.util.List;
import java.util.Optional;

/** A stream can be opened with any tables, so nothing is changed at the source. */
public record VitessAdmission(Endpoint endpoint, List<Cascade> cascades, Position earliest) implements Admission {

    public static VitessAdmission begin(Keyspace keyspace, Scope scope) {
        Session first = keyspace.sessions().get(0);
        List<TablePlan> awaited =
                scope.awaited().stream().map(Scope.Awaited::plan).toList();
        return new VitessAdmission(
                keyspace.endpoint(),
                first.call("inspect the foreign keys", () -> CascadeFinder.find(first, awaited)),
                keyspace.now());
    }

    @Override
    public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {

        try (Keyspace keyspace = new Keyspace(endpoint)) {
            keyspace.requireAsPlanned(tables);
        }
        StreamNotes before = StreamNotes.parse(reached.notes());
        return Optional.of(new StreamNotes(
                        before.keyspace(),
                        before.shards(),
                        Cascade.union(before.cascades(), cascades),
                        before.rollouts())
                .text());
    }
}
