package io.penstock.sinks.destination;

import io.penstock.model.stream.Element;

/** Takes the rows of the first copy, which have no order. After a crash it is given some of them again. */
public interface CopySink extends AutoCloseable {
    void add(Element.Copied row);

    /** Returns roughly how much memory the rows take that the sink has not begun to write. */
    long heapBytes();

    /** Begins to write the waiting rows, to free the memory. */
    void flush();

    /** This is called when no row has come for a moment. */
    default void idle() {}

    /** Returns once all of its rows are stored, with the destination's own count of copied rows, or zero if it keeps none. */
    long checkpoint();

    @Override
    void close();
}
