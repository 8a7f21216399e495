package io.penstock.tests.simulation;

import io.penstock.job.migration.FirstReleaseSplits;
import io.penstock.model.stream.ScopeSignal;
import io.penstock.sources.enumerator.ScopeEnumerator;
import io.penstock.sources.reader.ScopeReader;
import io.penstock.sources.split.EnumeratorState;
import io.penstock.sources.split.Split;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/** Plays Flink's source coordinator around the real enumerator. Its messages wait in queues until the simulation delivers them. */
final class SimulatedCoordinator implements SplitEnumeratorContext<Split> {
    private static final Configuration DEFAULTS = new Configuration();

    /** A split that was handed out after that checkpoint had been taken. */
    private record Assigned(long after, int reader, Split split) {}

    final ScopeEnumerator enumerator;
    final List<ScopeReader> readers = new ArrayList<>();
    private final int parallelism;
    private final Map<Integer, ReaderInfo> registered = new TreeMap<>();
    private final Deque<Runnable> toReaders = new ArrayDeque<>();
    private final Deque<Runnable> fromReaders = new ArrayDeque<>();
    private final Deque<Runnable> background = new ArrayDeque<>();
    private final Deque<Runnable> results = new ArrayDeque<>();
    private final List<Assigned> assigned = new ArrayList<>();
    private long lastCheckpoint;

    SimulatedCoordinator(JobGraph job, Checkpoint restored, SimulatedTime time) throws IOException {
        EnumeratorState.Serializer serializer = new EnumeratorState.Serializer(new FirstReleaseSplits());
        this.parallelism = job.parallelism();
        this.lastCheckpoint = restored == null ? 0 : restored.id();
        this.enumerator = new ScopeEnumerator(
                this,
                job.source(),
                restored == null
                        ? EnumeratorState.initial(job.sinks().newLineage(), job.source())
                        : serializer.deserialize(serializer.getVersion(), restored.enumerator()),
                time.scheduler());
        enumerator.start();
    }

    void step(Random random) {
        Optional.ofNullable(List.of(toReaders, fromReaders, background, results)
                        .get(random.nextInt(4))
                        .poll())
                .ifPresent(Runnable::run);
    }

    /** What it has sent by then reaches the readers ahead of the barrier. */
    byte[] checkpoint(long id) throws IOException {
        byte[] state = new EnumeratorState.Serializer(new FirstReleaseSplits()).serialize(enumerator.snapshotState(id));
        lastCheckpoint = id;
        while (!toReaders.isEmpty()) {
            toReaders.remove().run();
        }
        return state;
    }

    /** The readers go back to that checkpoint, and the enumerator does not. */
    void resetReaders(long checkpoint) {
        toReaders.clear();
        fromReaders.clear();
        registered.clear();
        readers.clear();
        for (int index = 0; index < parallelism; index++) {
            int reader = index;
            enumerator.addSplitsBack(
                    assigned.stream()
                            .filter(split -> split.reader() == reader && split.after() >= checkpoint)
                            .map(Assigned::split)
                            .toList(),
                    reader);
        }
        assigned.clear();
    }

    void signal(int scope, ScopeSignal.Kind kind) {
        record Signal(int scope, ScopeSignal.Kind kind) implements ScopeSignal, SourceEvent {}
        fromReaders.add(() -> enumerator.handleSourceEvent(0, new Signal(scope, kind)));
    }

    SourceReaderContext contextOf(int reader) {
        fromReaders.add(() -> registered.put(reader, new ReaderInfo(reader, "here")));
        return (SourceReaderContext) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SourceReaderContext.class},
                (context, method, arguments) -> switch (method.getName()) {
                    case "metricGroup" -> UnregisteredMetricsGroup.createSourceReaderMetricGroup();
                    case "getConfiguration" -> DEFAULTS;

                    case "getIndexOfSubtask" -> reader;
                    case "currentParallelism" -> parallelism;
                    case "sendSplitRequest" -> fromReaders.add(() -> enumerator.handleSplitRequest(reader, null));
                    case "sendSourceEventToCoordinator" ->
                        fromReaders.add(() -> enumerator.handleSourceEvent(reader, (SourceEvent) arguments[0]));
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    @Override
    public SplitEnumeratorMetricGroup metricGroup() {
        return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
    }

    @Override
    public void sendEventToSourceReader(int reader, SourceEvent event) {
        toReaders.add(() -> readers.get(reader).handleSourceEvents(event));
    }

    @Override
    public int currentParallelism() {
        return parallelism;
    }

    @Override
    public Map<Integer, ReaderInfo> registeredReaders() {
        return registered;
    }

    @Override
    public void assignSplits(SplitsAssignment<Split> splits) {
        splits.assignment().forEach((reader, own) -> {
            own.forEach(split -> assigned.add(new Assigned(lastCheckpoint, reader, split)));
            toReaders.add(() -> readers.get(reader).addSplits(own));
        });
    }

    @Override
    public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler) {
        background.add(() -> {
            try {
                T result = work.call();
                results.add(() -> handler.accept(result, null));
            } catch (Exception e) {
                results.add(() -> handler.accept(null, e));
            }
        });
    }

    @Override
    public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler, long delay, long period) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void signalNoMoreSplits(int reader) {
        throw new AssertionError("A live source never finishes");
    }

    @Override
    public void runInCoordinatorThread(Runnable work) {
        results.add(work);
    }
}
