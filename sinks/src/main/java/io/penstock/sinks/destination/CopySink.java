package io.penstock.sinks.destination;

import io.penstock.model.stream.Element;

/** Takes the rows of the first copy, which have no order. After a crash it is given some of them again. */
public interface CopySink extends AutoCloseable {
    void add(Element.Copied row);

    /** Roughly what the rows take that it has not begun to write. */
    long heapBytes();

    /** Begins to write those, to free the memory. */
    void flush();

    /** Called when no row has come for a moment. */
    default void idle() {}

    /** Returns once all of its rows are stored, with the destination's own count of copied rows, or zero if it keeps none. */
    long checkpoint();

    @Override
    void close();
}
