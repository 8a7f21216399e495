package io.penstock.sources.plan;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.Scopes;
import io.penstock.model.time.Timings;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.Reviser;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a source reads, and for whom.
 *
 * @param scopes as the job was planned. The first copy reads those of their tables that are not awaited
 * @param sinks one for each scope
 * @param backups by their indexes, for the scopes that have one
 * @param reviser null if the plans must hold for as long as the job runs
 * @param copyRowsPerSecond zero for no limit
 * @param afresh whether a start without state takes a new position for sinks that have rows, and awaits every table
 */
public record SourceConfig(
        ChangeSource engine,
        Scopes scopes,
        List<SinkProgress> sinks,
        Map<Integer, StoredCopy> backups,
        @Nullable Reviser reviser,
        long copyRowsPerSecond,
        boolean afresh,
        Timings timings)
        implements Serializable {
    public SourceConfig {
        sinks = List.copyOf(sinks);
        backups = Map.copyOf(backups);
    }

    /** Configures one scope, at full speed. */
    public SourceConfig(
            ChangeSource engine,
            Scope scope,
            SinkProgress sinks,
            @Nullable Reviser reviser,
            @Nullable StoredCopy backup) {
        this(
                engine,
                Scopes.of(scope),
                List.of(sinks),
                backup == null ? Map.of() : Map.of(0, backup),
                reviser,
                0,
                false,
                Timings.DEFAULT);
    }

    public Position.Format positions() {
        return engine.positions();
    }

    /** Returns whether a table that the log no longer accounts for is copied again without being asked. */
    public boolean followsChanges() {
        return reviser != null && reviser.followsChanges();
    }

    /** Returns the seeds of the scopes whose first copy comes from their backups, by their indexes. */
    public SortedMap<Integer, Seed> seeds() {
        SortedMap<Integer, Seed> seeds = new TreeMap<>();
        backups.forEach(
                (scope, backup) -> Optional.ofNullable(backup.seed()).ifPresent(seed -> seeds.put(scope, seed)));
        return seeds;
    }
}
