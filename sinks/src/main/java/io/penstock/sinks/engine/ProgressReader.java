package io.penstock.sinks.engine;

import java.util.Optional;

/** Tells how far a sink is, from outside the job. */
public interface ProgressReader extends AutoCloseable {
    /** Empty if the pipeline has not begun there. */
    Optional<Progress> progress();

    default BuildStatus building() {
        return BuildStatus.NOTHING;
    }

    @Override
    void close();
}
