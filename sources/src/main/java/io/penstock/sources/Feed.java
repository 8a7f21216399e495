package io.penstock.sources;

import io.penstock.model.SinkProgress;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.Reviser;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source reads, and for whom.
 *
 * @param scopes as the job was planned. Only a sole scope has a first copy: the tables of several are all awaited
 * @param sinks one for each scope
 * @param reviser null if the plans must hold for as long as the job runs
 * @param copyRowsPerSecond zero for no limit
 * @param afresh whether a start without state takes a new position for sinks that have rows, and awaits every table
 */
public record Feed(
        ChangeSource engine,
        Scopes scopes,
        List<SinkProgress> sinks,
        @Nullable Reviser reviser,
        @Nullable StoredCopy backup,
        long copyRowsPerSecond,
        boolean afresh)
        implements Serializable {
    public Feed {
        sinks = List.copyOf(sinks);
    }

    /** One scope, at full speed. */
    public Feed(
            ChangeSource engine,
            Scope scope,
            SinkProgress sinks,
            @Nullable Reviser reviser,
            @Nullable StoredCopy backup) {
        this(engine, Scopes.of(scope), List.of(sinks), reviser, backup, 0, false);
    }

    /** The tables that the first copy reads. */
    Scope copied() {
        return scopes.get(0);
    }

    ScopeDefinition requested(int scope, ScopeDefinition known) {
        return reviser == null ? known : reviser.requested(scope, known);
    }

    CopyLimit limit() {
        return new CopyLimit(copyRowsPerSecond);
    }
}
