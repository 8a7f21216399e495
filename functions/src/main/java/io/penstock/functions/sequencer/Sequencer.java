package io.penstock.functions.sequencer;

import static java.util.Objects.requireNonNull;

import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Marker;
import io.penstock.model.stream.SpillQueue;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Merges the lanes back into the log's order. An operator cannot read one channel alone, so a lane that runs ahead
 * spills to disk: blocking it could hold up the very marker that is awaited.
 */
public final class Sequencer implements AutoCloseable {
    private final SpillQueue[] waiting;
    private final long[] lastSeen;
    private long released;

    public Sequencer(int lanes, Path spillDirectory, long maxHeapBytes) {
        waiting = new SpillQueue[lanes];
        Arrays.setAll(waiting, lane -> new SpillQueue(spillDirectory, maxHeapBytes / lanes));
        lastSeen = new long[lanes];
    }

    /** Of each marker's copies the last is passed on, to say that nothing more is at hand. */
    public void accept(Element element, Consumer<Element> out) {
        if (element instanceof Marker marker) {
            lastSeen[marker.lane()] = marker.sequence();
            long everywhere = Arrays.stream(lastSeen).min().orElseThrow();
            if (everywhere > released) {
                released = everywhere;
                release(everywhere, out);
                out.accept(marker);
            }
        } else if (element.sequence() == Element.UNORDERED || waiting.length == 1) {
            out.accept(element);
        } else {
            waiting[Lanes.of(element, waiting.length)].add(element);
        }
    }

    public boolean isEmpty() {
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
