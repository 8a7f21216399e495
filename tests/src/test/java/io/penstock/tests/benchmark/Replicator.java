package io.penstock.tests.benchmark;

import java.util.Optional;
import java.util.Set;

/** One way to keep a filtered copy of a table. */
interface Replicator extends Contender {
    /** Does the set-up that a user would do by hand. It is not timed. */
    void prepare(Trial trial) throws Exception;

    /** Starts the copy or, after a stop, resumes from there. */
    /** Those whose values it changes on purpose. */
    default Set<String> maskedColumns() {
        return Set.of();
    }

    Running start(Trial trial) throws Exception;

    @Override
    default Optional<Trial.Timing> copy(Trial trial) throws Exception {
        Trial.Timing copy = trial.copy(this);
        trial.workload().deleteMarker();
        return Optional.of(copy);
    }

    @Override
    default Trial.Timing catchUp(Trial trial) throws Exception {
        return trial.catchUp(this);
    }
}
