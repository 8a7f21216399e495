package io.penstock.sources;

import io.penstock.model.SinkProgress;
import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import io.penstock.sources.engine.ChangeSource;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** Copies a scope's matching rows, and then gives its judged changes. It never finishes. */
public final class ScopeSource implements Source<Element, Split, CopyState> {
    private static final long serialVersionUID = 1L;

    private final ChangeSource engine;
    private final Scope scope;
    private final SinkProgress sinks;
    private final String newLineage;
    private final @Nullable StoredCopy backup;
    private final CopyLimit limit;

    /** @param newLineage used only when there is no state to restore */
    public ScopeSource(ChangeSource engine, Scope scope, SinkProgress sinks, String newLineage) {
        this(engine, scope, sinks, newLineage, null);
    }

    public ScopeSource(
            ChangeSource engine, Scope scope, SinkProgress sinks, String newLineage, @Nullable StoredCopy backup) {
        this(engine, scope, sinks, newLineage, backup, CopyLimit.NONE);
    }

    private ScopeSource(
            ChangeSource engine,
            Scope scope,
            SinkProgress sinks,
            String newLineage,
            @Nullable StoredCopy backup,
            CopyLimit limit) {
        this.limit = limit;
        this.backup = backup;
        this.engine = engine;
        this.scope = scope;
        this.sinks = sinks;
        this.newLineage = newLineage;
    }

    /** The same source, whose copy reads at most so many rows in a second; zero is no limit. */
    public ScopeSource limitedTo(long rowsPerSecond) {
        return new ScopeSource(engine, scope, sinks, newLineage, backup, new CopyLimit(rowsPerSecond));
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Element, Split> createReader(SourceReaderContext context) {
        return new ScopeReader(context, engine, scope, sinks, backup, limit);
    }

    @Override
    public SplitEnumerator<Split, CopyState> createEnumerator(SplitEnumeratorContext<Split> context) {
        Seed seed = backup == null ? null : backup.seed();
        return restoreEnumerator(
                context,
                seed == null ? CopyState.initial(newLineage, scope) : CopyState.seeded(newLineage, scope, seed));
    }

    @Override
    public SplitEnumerator<Split, CopyState> restoreEnumerator(SplitEnumeratorContext<Split> context, CopyState state) {
        return new ScopeEnumerator(context, engine, scope, sinks, state, limit);
    }

    @Override
    public SimpleVersionedSerializer<Split> getSplitSerializer() {
        return new SplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<CopyState> getEnumeratorCheckpointSerializer() {
        return new CopyState.Serializer();
    }
}
