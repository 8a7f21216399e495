package io.penstock.sources.plan;

import static java.util.Objects.requireNonNull;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.state.LogState;
import io.penstock.sources.state.ScopeState;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * New plans for a running job. A table that has only been renamed goes on in them with its id and its rows, under today's name, wherever the log is.
 *
 * @param known the definitions that they go on from, with those new names
 * @param renamed the scopes that have such a table, by their indexes
 * @param horizon contains the renames
 */
public record Revision(
        Scopes scopes,
        List<ScopeDefinition> known,
        Set<Integer> renamed,
        @Nullable Position horizon) {
    /** Until the log is past a rename, a scope's tables have names that they did not have together with those rows. */
    public List<ScopeState> applyTo(List<ScopeState> states, Position.Format positions) {
        Position past = horizon;
        return IntStream.range(0, states.size())
                .mapToObj(scope -> {
                    ScopeState state = states.get(scope);
                    return past == null || !renamed.contains(scope)
                            ? state
                            : state.withHorizon(positions
                                    .parse(requireNonNull(state.horizon()))
                                    .union(past)
                                    .text());
                })
                .toList();
    }

    /** The tables that go on keep their columns, which have followed the log while these plans were made. */
    public LogState applyTo(LogState before, Position.Format positions) {
        return new LogState(
                        before.lineage(),
                        before.position(),
                        before.notes(),
                        before.scopes(),
                        applyTo(before.states(), positions))
                .with(scopes.map(index -> revise(before.scopes().get(index), index)));
    }

    private Scope revise(Scope now, int index) {
        Scope then = scopes.get(index);
        List<TablePlan> kept = now.only(table -> then.has(table.id())).tables().stream()
                .map(table -> renamed.contains(index) || !then.has(table.name())
                        ? table.namedAsIn(then.table(table.id()))
                        : table)
                .toList();
        boolean same = now.awaited().isEmpty() && then.awaited().isEmpty() && kept.equals(now.tables());
        return same ? now : new Scope(now.name(), kept, then.awaited(), now.copying());
    }
}
