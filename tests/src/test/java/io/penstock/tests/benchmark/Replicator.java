package io.penstock.tests.benchmark;

/** One way to keep a filtered copy of a table. */
interface Replicator extends Contender {
    /** Does the set-up that a user would do by hand. It is not timed. */
    void prepare(Trial trial) throws Exception;

    /** Starts the copy or, after a stop, resumes from there. */
    Running start(Trial trial) throws Exception;

    @Override
    default Trial.Result measure(Trial trial) throws Exception {
        return trial.run(this);
    }
}
