package io.penstock.sinks.dispatch;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.stream.Element;
import io.penstock.sinks.destination.CopySink;
import io.penstock.sinks.destination.Destination;
import io.penstock.sinks.destination.SinkContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Gives one subtask's rows of the first copy to their scopes' destinations, and passes every other element on. Where there are several scopes, one that fails gets
 * no more of the first copy, and is copied beside the log when it is back.
 */
public final class CopyDispatcher implements AutoCloseable {
    /** This bounds the sinks of all subtasks together, each of which would hold a third of it alone. */
    private static final long MAX_HEAP_BYTES = HeapShare.COPY_SINKS.bytes();

    private static final long BYTES_BETWEEN_LOOKS = 1L << 20;
    private static final Duration QUIET_PER_SCOPE = Duration.ofMillis(10);
    private static final Duration LONGEST_QUIET = Duration.ofMillis(300);

    private final SinkConfig config;
    private final SinkContext context;
    private final Consumer<Element> out;
    // The sinks are keyed by scope, and then by the kind of destination.
    private final Map<Integer, Map<String, CopySink>> sinks = new TreeMap<>();
    private final Set<Integer> failed = new HashSet<>();
    private final Set<Integer> used = new HashSet<>();
    private CopyCheckpoint state;
    private long bytesSinceLook;
    private boolean hasNewRows;
    private long quietNanos;

    /** The dispatcher is given the restored state of every subtask. */
    public CopyDispatcher(
            SinkConfig config, SinkContext context, List<CopyCheckpoint> restored, Consumer<Element> out) {
        this.config = config;
        this.context = context;
        this.out = out;
        this.state = restored.stream().reduce(new CopyCheckpoint(config.newLineage(), Map.of()), CopyCheckpoint::merge);
    }

    public void accept(Element element) throws IOException {
        if (element instanceof Element.Copied row && row.sequence() == Element.UNORDERED) {
            add(row);
        } else if (element instanceof Element.Note note && note.subject() == Element.Note.Subject.UPGRADED_COPY_STATE) {
            state = state.merge(CopyCheckpoint.fromBytes(note.content()));
        } else {
            out.accept(element);
        }
    }

    /** Returns whether {@link #tick} must be called soon. */
    public boolean isCopying() {
        return !sinks.isEmpty();
    }

    /** The more scopes share the rows, the longer it waits for fuller batches. */
    public void tick() {
        if (hasNewRows) {
            hasNewRows = false;
            quietNanos = context.scheduler()
                    .nanosAfter(Collections.min(List.of(QUIET_PER_SCOPE.multipliedBy(sinks.size()), LONGEST_QUIET)));
        } else if (context.scheduler().hasPassed(quietNanos)) {
            forEachSink((scope, kind, sink) -> sink.idle());
        }
    }

    /** This is called ahead of the barrier, since the sinks' notes must precede that. */
    public CopyCheckpoint checkpoint() {
        Map<String, Long> counts = new HashMap<>();
        forEachSink((scope, kind, sink) -> sink.flush());
        forEachSink((scope, kind, sink) ->
                counts.put(CopyCheckpoint.keyOf(config.scopes().get(scope).id(), kind), sink.checkpoint()));
        state = state.merge(new CopyCheckpoint(state.lineage(), counts));
        // A sink that has had no row since the last checkpoint is closed, since the copy may be over.
        List.copyOf(sinks.keySet()).stream()
                .filter(scope -> !used.contains(scope))
                .forEach(this::close);
        used.clear();
        return state;
    }

    @Override
    public void close() {
        List.copyOf(sinks.keySet()).forEach(this::close);
    }

    private void add(Element.Copied row) {
        int scope = row.scope();
        if (!failed.isEmpty() && failed.contains(scope)) {
            return;
        }
        used.add(scope);
        try {
            for (CopySink sink : sinks.computeIfAbsent(scope, this::open).values()) {
                sink.add(row);
            }
        } catch (PenstockException e) {
            fail(scope, e);
        }
        hasNewRows = true;
        bytesSinceLook += config.isolatesScopes() ? row.heapBytes() : 0;
        if (bytesSinceLook >= BYTES_BETWEEN_LOOKS) {
            bytesSinceLook = 0;
            flushLargest();
        }
    }

    private void flushLargest() {
        while (sinks.keySet().stream().mapToLong(this::heapBytes).sum() > MAX_HEAP_BYTES / context.parallelism()) {
            forEachSinkOf(
                    Collections.max(sinks.keySet(), Comparator.comparingLong(this::heapBytes)),
                    (scope, kind, sink) -> sink.flush());
        }
    }

    private long heapBytes(int scope) {
        return requireNonNull(sinks.get(scope)).values().stream()
                .mapToLong(CopySink::heapBytes)
                .sum();
    }

    private Map<String, CopySink> open(int scope) {
        Map<String, CopySink> opened = new LinkedHashMap<>();
        SinkConfig.ScopeSinks own = config.scopes().get(scope);
        for (Destination destination : own.destinations()) {
            String kind = destination.kind();
            opened.put(
                    kind,
                    destination.openCopy(
                            context,
                            state.lineage(),
                            state.rowsSeen().getOrDefault(CopyCheckpoint.keyOf(own.id(), kind), 0L),
                            note -> out.accept(
                                    new Element.Note(scope, kind, Element.Note.Subject.COPY_PROGRESS, note))));
        }
        return opened;
    }

    private interface SinkCall {
        void on(int scope, String kind, CopySink sink);
    }

    private void forEachSink(SinkCall call) {
        List.copyOf(sinks.keySet()).forEach(scope -> forEachSinkOf(scope, call));
    }

    private void forEachSinkOf(int scope, SinkCall call) {
        try {
            requireNonNull(sinks.get(scope)).forEach((kind, sink) -> call.on(scope, kind, sink));
        } catch (PenstockException e) {
            fail(scope, e);
        }
    }

    private void fail(int scope, PenstockException failure) {
        if (!config.isolatesScopes() || Thread.currentThread().isInterrupted()) {
            throw failure;
        }
        failed.add(scope);
        close(scope);
        out.accept(new Element.Note(
                scope, "", Element.Note.Subject.COPY_FAILURE, failure.sentence().getBytes(StandardCharsets.UTF_8)));
    }

    private void close(int scope) {
        requireNonNull(sinks.remove(scope)).values().forEach(CopySink::close);
    }
}
