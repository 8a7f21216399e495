package io.penstock.functions;

import io.penstock.model.RowLookup;
import io.penstock.model.stream.Element;
import io.penstock.model.table.RowKey;
import io.penstock.model.table.Scope;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;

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
        return forSinks(source, new ScopeOperator(List.of(scope), lookups, ScopeOperator.Reader.SINKS));
    }

    /** For a source whose elements say which scope they are in. */
    public static DataStream<Element> ofSeveral(
            DataStream<Element> source, List<Scope> scopes, RowLookup.Factory lookups) {
        return forSinks(source, new ScopeOperator(scopes, lookups, ScopeOperator.Reader.SINKS_OF_SEVERAL_SCOPES));
    }

    /** Where one subtask owns every key, nothing needs shuffling and the whole job runs as one chain. */
    private static DataStream<Element> forSinks(DataStream<Element> source, ScopeOperator function) {
        return through(source, function, Naming.prefixed("penstock"), source.getParallelism() == 1);
    }

    /** Like {@link #of}, but every row is whole, and a TRUNCATE brings a delete for each row. It always
     * shuffles: without uids, state can be restored only into a job that is chained alike. */
    public static DataStream<Element> changelog(
            DataStream<Element> source, Scope scope, RowLookup.Factory lookups, Naming naming) {
        return through(
                source, new ScopeOperator(List.of(scope), lookups, ScopeOperator.Reader.CHANGELOG), naming, false);
    }

    /** For a source that has no filters and cannot read a row back, such as a backup. The state then holds the rows. */
    public static DataStream<Element> changelogOfUnfiltered(DataStream<Element> source, Naming naming) {
        return through(source, new RowKeeper(), naming, false);
    }

    private static DataStream<Element> through(
            DataStream<Element> source,
            OneInputStreamOperator<Element, Element> function,
            Naming naming,
            boolean single) {
        DataStream<Element> marked =
                naming.identify(source.flatMap(new MarkerFanOut(), ELEMENTS).name("Markers"), "markers");

        KeyedStream<Element, RowKey> keyed = single
                ? DataStreamUtils.reinterpretAsKeyedStream(marked, new Lanes(), KEYS)
                : marked.keyBy(new Lanes(), KEYS);
        DataStream<Element> scoped = naming.identify(keyed.transform("Scope", ELEMENTS, function), "scope");
        DataStream<Element> gathered = single
                ? scoped
                : scoped.partitionCustom(
                        (Element element, int lanes) ->
                                element instanceof Element.Copied ? Lanes.of(element, lanes) : 0,
                        (Element element) -> element);
        return naming.identify(gathered.transform("Sequencer", ELEMENTS, new SequencerOperator()), "sequencer");
    }
}
