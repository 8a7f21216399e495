package io.penstock.sinks.stream;

import io.penstock.sinks.stream.transport.StreamProgress;
import java.util.ArrayDeque;
import java.util.Deque;

/** Remembers from which place in the stream the linker's releases can be read again, for as long as a restart may go back to before them. */
final class ReleaseMarks {
    private static final int MAX_MARKS = 10_000;

    /** The events of every later release come after the place. */
    private record Mark(long release, long place) {}

    private final Deque<Mark> later = new ArrayDeque<>();
    private Mark oldest;
    private long last;

    ReleaseMarks(StreamProgress stored) {
        this.oldest = new Mark(stored.releases().before(), stored.releases().place());
        this.last = stored.releases().last();
    }

    void begin(long release) {
        last = release;
    }

    void forget(long upTo) {
        while (!later.isEmpty() && later.getFirst().release() <= upTo) {
            oldest = later.removeFirst();
        }
    }

    /** Returns the marks to store with a commit that has this place. */
    StreamProgress.Releases commit(long place) {
        if (oldest.release() == last) {
            oldest = new Mark(last, place);
        } else {
            if (later.size() == MAX_MARKS
                    || (!later.isEmpty() && later.getLast().release() == last)) {
                later.removeLast();
            }
            later.add(new Mark(last, place));
        }
        return new StreamProgress.Releases(last, oldest.release(), oldest.place());
    }
}
