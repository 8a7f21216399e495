package io.penstock.sources;

import io.penstock.model.stream.Element;
import io.penstock.model.table.Scope;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Copies a scope's matching rows, and then gives its judged changes. It never finishes. */
public final class ScopeSource implements Source<Element, Split, CopyState> {
    private static final long serialVersionUID = 1L;

    private final Feed feed;
    private final String newLineage;

    /** @param newLineage used only when there is no state to restore */
    public ScopeSource(Feed feed, String newLineage) {
        this.feed = feed;
        this.newLineage = newLineage;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Element, Split> createReader(SourceReaderContext context) {
        return new ScopeReader(context, feed);
    }

    @Override
    public SplitEnumerator<Split, CopyState> createEnumerator(SplitEnumeratorContext<Split> context) {
        StoredCopy backup = feed.backup();
        Scope scope = feed.copied();
        Seed seed = backup == null ? null : backup.seed();
        return restoreEnumerator(
                context,
                seed == null ? CopyState.initial(newLineage, scope) : CopyState.seeded(newLineage, scope, seed));
    }

    @Override
    public SplitEnumerator<Split, CopyState> restoreEnumerator(SplitEnumeratorContext<Split> context, CopyState state) {
        return new ScopeEnumerator(context, feed, state);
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
