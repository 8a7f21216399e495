package io.penstock.sources.state;

import io.penstock.model.position.Position;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.sources.engine.LogStart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A place in the log between two transactions, and what every scope is there. It is never modified: the log's thread makes each new one, and hands it over
 * with the elements that lead to it, so that a checkpoint holds exactly what has been emitted.
 *
 * @param notes the engine's, with which the log can be opened at the position
 * @param states one for each of the scopes
 */
public record LogState(String lineage, Position position, String notes, Scopes scopes, List<ScopeState> states) {
    public LogStart start() {
        return new LogStart(position.text(), notes);
    }

    public ScopeState state(int scope) {
        return states.get(scope);
    }

    public List<ScopeDefinition> definitions() {
        return states.stream().map(ScopeState::definition).toList();
    }

    public LogState at(Position other, String itsNotes) {
        return new LogState(lineage, other, itsNotes, scopes, states);
    }

    /** The definitions and the cursors follow the new plans. */
    public LogState with(Scopes next) {
        return new LogState(
                lineage,
                position,
                notes,
                next,
                IntStream.range(0, next.size())
                        .mapToObj(index -> next.get(index).equals(scopes.get(index))
                                ? state(index)
                                : state(index).followedBy(next.get(index), position))
                        .toList());
    }

    /** Returns the state with tables whose columns the log has changed in place. */
    public LogState reshaped(UnaryOperator<Scopes> change) {
        LogState next = with(change.apply(scopes));
        for (int scope = 0; scope < scopes.size(); scope++) {
            if (!next.scopes().get(scope).equals(scopes.get(scope))) {
                next = next.withState(scope, ScopeState::withGainedColumn);
            }
        }
        return next;
    }

    public LogState withState(int scope, UnaryOperator<ScopeState> change) {
        List<ScopeState> changed = new ArrayList<>(states);
        changed.set(scope, change.apply(state(scope)));
        return new LogState(lineage, position, notes, scopes, changed);
    }

    /** Returns the state with the table left out of the log, in every scope that has it. */
    public LogState awaiting(TableName table, String reason) {
        return with(scopes.map(index -> scopes.get(index).awaiting(table, reason)));
    }

    /** The definitions keep the new names until the tables are copied again. */
    public LogState hearing(TableName table, Renaming renaming) {
        return new LogState(
                lineage,
                position,
                notes,
                scopes,
                states.stream()
                        .map(state -> state.withDefinition(state.definition().hearing(table.toString(), renaming)))
                        .toList());
    }

    /** Returns the state with those of the scope's tables current whose last chunks have been emitted. Their horizons become the scope's. */
    public LogState endingCopies(int scope, Position.Format positions) {
        Map<Long, CopyCursor> finished = new HashMap<>(state(scope).cursors());
        finished.values().removeIf(cursor -> !cursor.finished());
        if (finished.isEmpty()) {
            return this;
        }
        Position horizon = Stream.concat(
                        Stream.ofNullable(state(scope).horizon()),
                        finished.values().stream().map(CopyCursor::horizon))
                .map(positions::parse)
                .reduce(Position::union)
                .orElseThrow();
        return withState(scope, state -> state.withHorizon(horizon.text()))
                .with(scopes.with(scope, scopes.get(scope).withCopied(finished.keySet())));
    }

    public StoredLog stored(Map<Long, Integer> generations) {
        Map<String, ScopeState> byKey = new HashMap<>();
        IntStream.range(0, scopes.size())
                .forEach(index -> byKey.put(scopes.id(index).key(), state(index)));
        return new StoredLog(lineage, start(), generations, scopes.shapes(), byKey);
    }

    /** Returns the state for plans that have just been made from these states' definitions. */
    public static LogState of(String lineage, Position position, String notes, Scopes scopes, List<ScopeState> states) {
        return new LogState(
                lineage,
                position,
                notes,
                scopes,
                IntStream.range(0, scopes.size())
                        .mapToObj(index -> states.get(index).followedBy(scopes.get(index), position))
                        .toList());
    }
}
