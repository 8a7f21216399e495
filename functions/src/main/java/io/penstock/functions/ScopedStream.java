package io.penstock.functions;

import io.penstock.functions.link.Linker;
import io.penstock.functions.mask.StreamMasker;
import io.penstock.functions.scope.ScopeFunction;
import io.penstock.functions.sequencer.Lanes;
import io.penstock.functions.sequencer.MarkerFanOut;
import io.penstock.functions.sequencer.SequencerOperator;
import io.penstock.model.access.Password;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/** The middle of the job: from the source's judged changes to the ordered writes that sinks read. */
public final class ScopedStream {
    public static final int MAX_PARALLELISM = Lanes.MAX_PARALLELISM;
    public static final TypeInformation<Element> ELEMENTS =
            new SerializedType<>(Element.class, new ElementSerializer());

    private static final TypeInformation<RowKey> KEYS = new SerializedType<>(RowKey.class, new RowKeySerializer());

    private ScopedStream() {}

    /**
     * Serves a source that has no filters and needs no read-backs, such as a backup. That takes no state and no shuffle: the
     * subtask that reads the log carries all of it, in order.
     */
    public static DataStream<Element> ofUnfiltered(DataStream<Element> source) {
        return source.map(ScopeFunction::withoutFilters, ELEMENTS)
                .name("Writes")
                .uid("penstock-unfiltered");
    }

    /** Returns the writes for sinks, by lane. Where one subtask owns every key, nothing needs shuffling and the whole job runs as one chain. */
    public static DataStream<Element> of(
            DataStream<Element> source, Scopes scopes, RowLookup.Factory lookups, StateUpgrade upgrade) {
        return byKey(
                source,
                new ScopeOperator(scopes, ScopeFunction.Reader.SINKS, lookups, upgrade),
                Naming.prefixed("penstock"),
                source.getParallelism() == 1);
    }

    /** Brings the lanes together in one subtask, in the log's order. */
    public static DataStream<Element> inOrder(DataStream<Element> lanes) {
        return Naming.prefixed("penstock")
                .identify(
                        lanes.transform("Sequencer", ELEMENTS, new SequencerOperator(lanes.getParallelism()))
                                .setParallelism(1),
                        "sequencer");
    }

    /** Turns the changes of linked tables into writes, in a stream that is in the log's order. */
    public static DataStream<Element> linked(
            DataStream<Element> ordered, Linker.Config config, RowSearch.Factory searches, Naming naming) {
        DataStream<Element> gathered = ordered.getParallelism() == 1
                ? ordered
                : naming.identify(
                        ordered.map(element -> element, ELEMENTS).name("Gather").setParallelism(1), "gather");
        return naming.identify(
                DataStreamUtils.reinterpretAsKeyedStream(gathered, new Lanes(), KEYS)
                        .transform("Linker", ELEMENTS, new LinkerOperator(config, searches))
                        .setParallelism(1),
                "linker");
    }

    /** The masks come just ahead of the sinks of that stage. Without a key, no scope has masks. */
    public static DataStream<Element> masked(
            DataStream<Element> writes, StreamMasker.Stage stage, Scopes scopes, @Nullable Password key) {
        return key == null
                ? writes
                : Naming.prefixed("penstock")
                        .identify(
                                writes.flatMap(new MaskFunction(stage, scopes, key), ELEMENTS)
                                        .name("Masks")
                                        .setParallelism(writes.getParallelism()),
                                stage == StreamMasker.Stage.LOG ? "log-masks" : "copy-masks");
    }

    /** Every row is whole, and a TRUNCATE brings a delete for each row. The first subtask of the result carries the whole log, in order. */
    public static DataStream<Element> changelog(
            DataStream<Element> source, Scope scope, RowLookup.Factory lookups, StateUpgrade upgrade, Naming naming) {
        return changelog(
                source, new ScopeOperator(Scopes.of(scope), ScopeFunction.Reader.CHANGELOG, lookups, upgrade), naming);
    }

    /** Serves a source that has no filters and cannot read a row back, such as a backup. The state then holds the rows. */
    public static DataStream<Element> changelogOfUnfiltered(DataStream<Element> source, Naming naming) {
        return changelog(source, new RowKeeper(), naming);
    }

    /** This always shuffles: without uids, state can be restored only into a job that is chained alike. */
    private static DataStream<Element> changelog(
            DataStream<Element> source, OneInputStreamOperator<Element, Element> function, Naming naming) {
        DataStream<Element> gathered = toFirstSubtask(byKey(source, function, naming, false));
        return naming.identify(gathered.transform("Sequencer", ELEMENTS, new SequencerOperator(0)), "sequencer");
    }

    /** Sends everything to the first subtask but the first copy's rows, which stay spread out. */
    public static DataStream<Element> toFirstSubtask(DataStream<Element> elements) {
        return elements.partitionCustom(
                (Element element, int lanes) -> element instanceof Element.Copied ? Lanes.of(element, lanes) : 0,
                (Element element) -> element);
    }

    private static DataStream<Element> byKey(
            DataStream<Element> source,
            OneInputStreamOperator<Element, Element> function,
            Naming naming,
            boolean single) {
        DataStream<Element> marked =
                naming.identify(source.flatMap(new MarkerFanOut(), ELEMENTS).name("Markers"), "markers");
        KeyedStream<Element, RowKey> keyed = single
                ? DataStreamUtils.reinterpretAsKeyedStream(marked, new Lanes(), KEYS)
                : marked.keyBy(new Lanes(), KEYS);
        return naming.identify(keyed.transform("Scope", ELEMENTS, function), "scope");
    }
}
