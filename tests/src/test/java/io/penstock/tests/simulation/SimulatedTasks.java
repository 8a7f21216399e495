package io.penstock.tests.simulation;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.functions.scope.PagedStore;
import io.penstock.functions.scope.ScopeFunction;
import io.penstock.functions.sequencer.Lanes;
import io.penstock.functions.sequencer.Sequencer;
import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.model.codec.Binary;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ElementCodec;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.control.ScopeStatus;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.dispatch.CopyCheckpoint;
import io.penstock.sinks.dispatch.CopyDispatcher;
import io.penstock.sinks.dispatch.LogDispatcher;
import io.penstock.sinks.dispatch.ScopeCheckpoint;
import io.penstock.sources.reader.ScopeReader;
import io.penstock.sources.split.Split;
import io.penstock.sources.split.SplitSerializer;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;

/** Plays Flink's tasks around the real readers, scope functions, sequencer and dispatchers. Elements wait in channels until the simulation moves them on. */
final class SimulatedTasks implements LogDispatcher.Control {
    static final Path SPILL = Path.of(System.getProperty("java.io.tmpdir"));
    private static final SplitSerializer SPLITS = new SplitSerializer(new FirstReleaseSplits());

    final LogDispatcher logSinks;
    private final Random random;
    private final SimulatedCoordinator coordinator;
    private final Consumer<List<ScopeStatus>> reports;
    private final int parallelism;
    private final Map<RowKey, byte[]> keyed = new LinkedHashMap<>();
    private final List<PagedStore> stores = new ArrayList<>();
    private final List<ScopeFunction> functions = new ArrayList<>();
    private final List<CopyDispatcher> copySinks = new ArrayList<>();
    private final List<ReaderOutput<Element>> outputs = new ArrayList<>();
    private final Sequencer sequencer;
    private final SimulatedLinker linker;
    private boolean hasNewChunk;
    // One from each reader to each lane, and then one from each lane to the sequencer.
    private final List<Deque<Element>> channels = new ArrayList<>();

    SimulatedTasks(
            JobGraph job,
            boolean failedOver,
            SimulatedCoordinator coordinator,
            Checkpoint restored,
            SimulatedTime time,
            Random random,
            Consumer<List<ScopeStatus>> reports)
            throws IOException {
        this.random = random;
        this.coordinator = coordinator;
        this.reports = reports;
        this.parallelism = job.parallelism();
        this.sequencer = new Sequencer(parallelism, SPILL, 1 << 20);
        WaitMeter waits = WaitMeter.of(WaitMeter.Party.TARGET, (name, value) -> {});
        SinkContext context =
                new SinkContext(time.scheduler(), job.sinks().timings(), party -> waits, SPILL, parallelism, null);
        List<ScopeCheckpoint> scopes = new ArrayList<>();
        List<CopyCheckpoint> copies = new ArrayList<>();
        List<Split> splits = new ArrayList<>();
        if (restored != null) {
            keyed.putAll(restored.keyed());
            for (byte[] bytes : restored.logSinks()) {
                scopes.add(ScopeCheckpoint.fromBytes(bytes));
            }
            for (byte[] bytes : restored.copySinks()) {
                copies.add(CopyCheckpoint.fromBytes(bytes));
            }
            for (byte[] bytes : restored.splits()) {
                splits.add(SPLITS.deserialize(SPLITS.getVersion(), bytes));
            }
        }
        this.logSinks = new LogDispatcher(job.sinks(), context, restored == null ? null : scopes, this);
        this.linker =
                new SimulatedLinker(job, restored == null ? Map.of() : restored.linked(), time, random, this::toSinks);
        IntStream.range(0, parallelism * (parallelism + 1)).forEach(channel -> channels.add(new ArrayDeque<>()));
        Collections.shuffle(splits, random);
        for (int index = 0; index < parallelism; index++) {
            int subtask = index;
            copySinks.add(new CopyDispatcher(
                    job.sinks(), context, copies, channels.get(parallelism * parallelism + subtask)::add));
            functions.add(new ScopeFunction(
                    job.source().scopes(), ScopeFunction.Reader.SINKS, new Lane(subtask, job), time.scheduler()));
            outputs.add(outputOf(subtask));
            ScopeReader reader =
                    new ScopeReader(coordinator.contextOf(subtask), job.source(), time.scheduler(), failedOver);
            coordinator.readers.add(reader);
            reader.addSplits(IntStream.range(0, splits.size())
                    .filter(split -> split % parallelism == subtask)
                    .mapToObj(splits::get)
                    .toList());
            reader.start();
        }
    }

    void poll() {
        int reader = random.nextInt(parallelism);
        coordinator.readers.get(reader).pollNext(outputs.get(reader));
    }

    void moveSome() throws IOException {
        int first = random.nextInt(channels.size());
        for (int tried = 0; tried < channels.size(); tried++) {
            if (move((first + tried) % channels.size(), 1 + random.nextInt(12))) {
                return;
            }
        }
    }

    /** Whether a chunk from beside the log has reached the sinks since the last call. */
    boolean hasNewChunk() {
        boolean had = hasNewChunk;
        hasNewChunk = false;
        return had;
    }

    void tick() {
        copySinks.forEach(CopyDispatcher::tick);
        linker.linker.tick();
        logSinks.tick();
    }

    /** An aligned barrier, from the coordinator to the last operator. */
    Checkpoint checkpoint(long id, String savepoint) throws IOException {
        byte[] enumerator = coordinator.checkpoint(id);
        List<Split> splits = coordinator.readers.stream()
                .flatMap(reader -> reader.snapshotState(id).stream())
                .toList();
        List<byte[]> storedSplits = new ArrayList<>();
        for (Split split : splits) {
            storedSplits.add(SPLITS.serialize(split));
        }
        drain();
        functions.forEach(ScopeFunction::checkpoint);
        stores.forEach(PagedStore::flush);
        List<byte[]> copies = new ArrayList<>();
        for (CopyDispatcher subtask : copySinks) {
            copies.add(subtask.checkpoint().toBytes());
        }
        drain();
        if (!sequencer.isEmpty()) {
            throw new AssertionError("The sequencer holds elements at a barrier");
        }
        linker.linker.checkpoint(id);
        List<byte[]> scopes = new ArrayList<>();
        for (ScopeCheckpoint scope : logSinks.checkpoint(id, savepoint)) {
            scopes.add(scope.toBytes());
        }
        return new Checkpoint(
                id,
                enumerator,
                storedSplits,
                new LinkedHashMap<>(keyed),
                new LinkedHashMap<>(linker.state),
                copies,
                scopes,
                splits.stream()
                        .filter(Split.Log.class::isInstance)
                        .map(log -> ModelPosition.parse(
                                ((Split.Log) log).stored().start().position()))
                        .findAny()
                        .orElse(null));
    }

    /** Flink can skip any such notice. */
    void notifyComplete(long id) {
        coordinator.enumerator.notifyCheckpointComplete(id);
        coordinator.readers.stream()
                .filter(reader -> random.nextInt(10) > 0)
                .forEach(reader -> reader.notifyCheckpointComplete(id));
        linker.linker.checkpointed(id);
        logSinks.checkpointed(id);
    }

    /** Only to free their files: no close commits anything. */
    void discard() {
        copySinks.forEach(CopyDispatcher::close);
        logSinks.close();
        sequencer.close();
    }

    @Override
    public void signal(int scope, ScopeSignal.Kind kind) {
        coordinator.signal(scope, kind);
    }

    @Override
    public void report(List<ScopeStatus> statuses) {
        reports.accept(statuses);
    }

    private void drain() throws IOException {
        while (channels.stream().anyMatch(channel -> !channel.isEmpty())) {
            moveSome();
        }
    }

    private boolean move(int channel, int most) throws IOException {
        Deque<Element> waiting = channels.get(channel);
        boolean any = !waiting.isEmpty();
        List<Element> ordered = new ArrayList<>();
        for (int left = most; left > 0 && !waiting.isEmpty(); left--) {
            if (channel < parallelism * parallelism) {
                functions.get(channel % parallelism).accept(waiting.remove());
            } else {
                sequencer.accept(waiting.remove(), ordered::add);
            }
        }
        for (Element element : ordered) {
            if (element instanceof Element.LinkedChange) {
                Trace.tell(() -> element);
            }
            linker.linker.accept(element);
        }
        return any;
    }

    private void toSinks(Element element) {
        Trace.tell(() -> element);
        hasNewChunk |= element instanceof Element.ChunkEnd;
        try {
            logSinks.accept(element);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked") // The proxy has that interface.
    private ReaderOutput<Element> outputOf(int reader) {
        return (ReaderOutput<Element>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ReaderOutput.class}, (output, method, arguments) -> {
                    if (arguments[0] instanceof Element.Marker marker) {
                        for (int lane = 0; lane < parallelism; lane++) {
                            channels.get(reader * parallelism + lane)
                                    .add(new Element.Marker(
                                            marker.sequence(),
                                            lane,
                                            parallelism,
                                            marker.raisedGenerations(),
                                            marker.plans()));
                        }
                    } else {
                        Element element = (Element) arguments[0];
                        // Plans are slow to encode, and the jobs on a real Flink do that.
                        boolean crosses = parallelism > 1 && !(element instanceof Serializable);
                        channels.get(reader * parallelism + Lanes.of(element, parallelism))
                                .add(
                                        crosses
                                                ? Binary.fromBytes(
                                                        Binary.toBytes(element, ElementCodec::write),
                                                        ElementCodec::read)
                                                : element);
                    }
                    return null;
                });
    }

    /** One keyed subtask's surroundings. */
    private final class Lane implements ScopeFunction.Context, KeyedStore {
        private final int lane;
        private final JobGraph job;

        Lane(int lane, JobGraph job) {
            this.lane = lane;
            this.job = job;
        }

        @Override
        public byte[] get(RowKey key) {
            return keyed.get(key);
        }

        @Override
        public void put(RowKey key, byte[] value) {
            keyed.compute(key, (same, before) -> value);
        }

        @Override
        public Stream<RowKey> keys() {
            return keyed.keySet().stream()
                    .filter(key -> Lanes.of(new Element.ArchivedKey(0, key, 0, false), parallelism) == lane)
                    .toList()
                    .stream();
        }

        @Override
        public KeyedStore store() {
            // Room for a few pages, so that most are stored and read again.
            PagedStore paged = new PagedStore(this, Lanes::groupOfHash, 2000);
            stores.add(paged);
            return paged;
        }

        @Override
        public int lane() {
            return lane;
        }

        @Override
        public RowLookup openLookup() {
            return job.source().engine().database().openLookup();
        }

        @Override
        public void emit(Element element) {
            try {
                copySinks.get(lane).accept(element);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void count(Move move) {}

        @Override
        public void countReadBack() {}
    }
}
