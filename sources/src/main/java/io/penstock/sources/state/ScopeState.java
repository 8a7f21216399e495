package io.penstock.sources.state;

import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the log's reader remembers of one scope, beside its plans.
 *
 * @param horizon that of its finished copies; null until the log is first opened for it
 * @param seededAt where the backup ends that its rows came from, if the log was opened before that
 * @param copyWasUndone whether a crash may have left rows of a copy on its target that the keyed state has not heard of
 * @param gainedColumn whether the log has given one of its tables a column, which a copy that was planned earlier lacks
 * @param chunks how many have been emitted beside the log
 * @param cursors by table, for those that are being copied
 */
public record ScopeState(
        ScopeDefinition definition,
        @Nullable String horizon,
        @Nullable String seededAt,
        boolean copyWasUndone,
        boolean gainedColumn,
        long chunks,
        Map<Long, CopyCursor> cursors) {
    public static final ScopeState NEW = of(ScopeDefinition.EMPTY, null, null);

    public ScopeState {
        cursors = Collections.unmodifiableMap(new TreeMap<>(cursors));
    }

    public static ScopeState of(ScopeDefinition definition, @Nullable String horizon, @Nullable String seededAt) {
        return new ScopeState(definition, horizon, seededAt, false, false, 0, Map.of());
    }

    public ScopeState withDefinition(ScopeDefinition other) {
        return new ScopeState(other, horizon, seededAt, copyWasUndone, gainedColumn, chunks, cursors);
    }

    public ScopeState withHorizon(String other) {
        return new ScopeState(definition, other, seededAt, copyWasUndone, gainedColumn, chunks, cursors);
    }

    public ScopeState withCopyUndone() {
        return new ScopeState(definition, horizon, seededAt, true, gainedColumn, chunks, cursors);
    }

    public ScopeState withGainedColumn() {
        return new ScopeState(definition, horizon, seededAt, copyWasUndone, true, chunks, cursors);
    }

    public ScopeState withChunks(long count) {
        return new ScopeState(definition, horizon, seededAt, copyWasUndone, gainedColumn, count, cursors);
    }

    public ScopeState withCursor(long table, CopyCursor cursor) {
        Map<Long, CopyCursor> all = new HashMap<>(cursors);
        all.put(table, cursor);
        return new ScopeState(definition, horizon, seededAt, copyWasUndone, gainedColumn, chunks, all);
    }

    /** Returns the state once the scope has these plans. A table that has just begun to be copied gets the first cursor. */
    ScopeState followedBy(Scope plans, Position position) {
        Map<Long, CopyCursor> kept = new HashMap<>();
        plans.copying()
                .keySet()
                .forEach(table ->
                        kept.put(table, cursors.getOrDefault(table, CopyCursor.first(plans.table(table), position))));
        return new ScopeState(
                definition.followedBy(plans), horizon, seededAt, copyWasUndone, gainedColumn, chunks, kept);
    }
}
