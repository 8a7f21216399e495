package io.penstock.functions;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Copied;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.SpillQueue;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Merges the lanes back into the log's order. An operator cannot read one channel alone, so a lane that runs ahead
 * spills to disk: blocking it could hold up the very marker that is awaited.
 */
final class Sequencer implements AutoCloseable {
    private final SpillQueue[] waiting;
    private final long[] lastSeen;

    Sequencer(int lanes, Path spillDirectory, long maxHeapBytes) {
        waiting = new SpillQueue[lanes];
        Arrays.setAll(waiting, lane -> new SpillQueue(spillDirectory, maxHeapBytes / lanes));
        lastSeen = new long[lanes];
    }

    void accept(Element element, Consumer<Element> out) {
        if (element instanceof Marker marker) {
            lastSeen[marker.lane()] = marker.sequence();
            release(Arrays.stream(lastSeen).min().orElseThrow(), out);
        } else if (element instanceof Copied || waiting.length == 1) {
            out.accept(element);
        } else {
            waiting[Lanes.of(element, waiting.length)].add(element);
        }
    }

    boolean isEmpty() {
        return Arrays.stream(waiting).allMatch(lane -> lane.peek() == null);
    }

    private void release(long below, Consumer<Element> out) {
        while (true) {
            SpillQueue earliest = null;
            long lowest = below;
            for (SpillQueue lane : waiting) {
                Element next = lane.peek();
                if (next != null && next.sequence() < lowest) {
                    lowest = next.sequence();
                    earliest = lane;
                }
            }
            if (earliest == null) {
                return;
            }
            out.accept(requireNonNull(earliest.poll()));
        }
    }

    @Override
    public void close() {
        Arrays.stream(waiting).forEach(SpillQueue::close);
    }
}
