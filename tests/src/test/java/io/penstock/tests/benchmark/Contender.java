package io.penstock.tests.benchmark;

/** One way to keep a filtered copy of a table. */
interface Contender {
    String name();

    /** Builds what the contender needs, before any server starts. */
    default void build() {}

    /** Does the set-up that a user would do by hand. It is not timed. */
    void prepare(Trial trial) throws Exception;

    /** Starts the copy or, after a stop, resumes from there. */
    Running start(Trial trial) throws Exception;

    /** A contender at work. */
    interface Running extends AutoCloseable {
        /** Throws if the contender has died. */
        void checkAlive();

        /** Stops cleanly, so that the next start resumes. */
        void stop() throws Exception;

        /** Ends whatever still runs. */
        @Override
        void close();
    }
}
