package io.penstock.functions;

import io.penstock.model.RowLookup;
import io.penstock.model.stream.Element;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** The middle of the job: from the source's judged changes to the ordered writes that sinks read. */
public final class ScopedStream {
    public static final int MAX_PARALLELISM = Lanes.MAX_PARALLELISM;
    public static final TypeInformation<Element> ELEMENTS =
            new SerializedType<>(Element.class, new ElementSerializer());

    private static final TypeInformation<RowKey> KEYS = new SerializedType<>(RowKey.class, new RowKeySerializer());

    private ScopedStream() {}

    /**
     * For a source that has no filters and needs no read-backs, such as a backup. That takes no state and no shuffle: the
     * subtask that reads the log carries all of it.
     */
    public static DataStream<Element> ofUnfiltered(DataStream<Element> source) {
        return source.flatMap(new Unfiltered(), ELEMENTS).name("Writes").uid("penstock-unfiltered");
    }

    /** The first subtask of the result carries the whole log, in order. Copied rows are spread over all of them. */
    public static DataStream<Element> of(DataStream<Element> source, Scope scope, RowLookup.Factory lookups) {
        DataStream<Element> marked =
                source.flatMap(new MarkerFanOut(), ELEMENTS).name("Markers").uid("penstock-markers");
        // One subtask owns every key, so nothing needs shuffling and the whole job runs as one chain.
        boolean single = source.getParallelism() == 1;
        KeyedStream<Element, RowKey> keyed = single
                ? DataStreamUtils.reinterpretAsKeyedStream(marked, new Lanes(), KEYS)
                : marked.keyBy(new Lanes(), KEYS);
        DataStream<Element> scoped = keyed.transform("Scope", ELEMENTS, new ScopeOperator(scope, lookups))
                .uid("penstock-scope");
        DataStream<Element> gathered = single
                ? scoped
                : scoped.partitionCustom(
                        (Element element, int lanes) ->
                                element instanceof Element.Copied ? Lanes.of(element, lanes) : 0,
                        (Element element) -> element);
        return gathered.transform("Sequencer", ELEMENTS, new SequencerOperator())
                .uid("penstock-sequencer");
    }
}
