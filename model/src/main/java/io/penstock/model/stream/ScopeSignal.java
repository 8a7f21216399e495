package io.penstock.model.stream;

/** What the sinks tell the log's reader about one scope. It goes against the stream, by way of Flink's coordinators. */
public interface ScopeSignal {
    /** The name under which the source's coordinator listens. */
    String LISTENER = "penstock-source";

    /** The scope's index. */
    int scope();

    Kind kind();

    /** What has happened to the scope. */
    enum Kind {
        /** Its copies are to wait, and the source's log is not to be kept for it. */
        FELL_BEHIND,
        CAUGHT_UP,
        /** The scope is back, without its backlog: it needs a new start, and a copy of every table. */
        NEEDS_COPY,
        /** Someone has marked more of its target's rows for repair. */
        MARKED_FOR_REPAIR
    }
}
