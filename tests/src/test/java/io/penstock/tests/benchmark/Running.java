package io.penstock.tests.benchmark;

/** A contender at work. */
public interface Running extends AutoCloseable {
    /** Throws if the contender has died. */
    void checkAlive();

    /** Stops cleanly, so that the next start resumes. */
    void stop() throws Exception;

    /** Ends whatever still runs. */
    @Override
    void close();
}
