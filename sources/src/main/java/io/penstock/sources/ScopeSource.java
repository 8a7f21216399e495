package io.penstock.sources;

import io.penstock.model.stream.Element;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.sources.enumerator.ScopeEnumerator;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.reader.ScopeReader;
import io.penstock.sources.split.EnumeratorState;
import io.penstock.sources.split.Split;
import io.penstock.sources.split.SplitSerializer;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;

/** Copies the scopes' matching rows, and then gives their judged changes. It never finishes. */
public final class ScopeSource implements Source<Element, Split, EnumeratorState> {
    private static final long serialVersionUID = 1L;

    private final SourceConfig config;
    private final String newLineage;
    private final SplitSerializer.Upgrade upgrade;

    /** @param newLineage used only when there is no state to restore */
    public ScopeSource(SourceConfig config, String newLineage, SplitSerializer.Upgrade upgrade) {
        this.upgrade = upgrade;
        this.config = config;
        this.newLineage = newLineage;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Element, Split> createReader(SourceReaderContext context) {
        // A reader is told its attempt only among the variables of its metrics.
        String attempt = context.metricGroup().getAllVariables().get(ScopeFormat.SCOPE_TASK_ATTEMPT_NUM);
        return new ScopeReader(context, config, new ThreadScheduler(), !"0".equals(attempt));
    }

    @Override
    public SplitEnumerator<Split, EnumeratorState> createEnumerator(SplitEnumeratorContext<Split> context) {
        return restoreEnumerator(context, EnumeratorState.initial(newLineage, config));
    }

    @Override
    public SplitEnumerator<Split, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<Split> context, EnumeratorState state) {
        return new ScopeEnumerator(context, config, state, new ThreadScheduler());
    }

    @Override
    public SimpleVersionedSerializer<Split> getSplitSerializer() {
        return new SplitSerializer(upgrade);
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new EnumeratorState.Serializer(upgrade);
    }
}
