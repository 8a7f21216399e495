package io.penstock.tests.benchmark;

/** One way to keep a filtered copy of a table. */
interface Contender {
    String name();

    default boolean reads(Source source) {
        return true;
    }

    /** Builds what the contender needs, before any server starts. */
    default void build() {}

    /** Does the set-up that a user would do by hand. It is not timed. */
    void prepare(Trial trial) throws Exception;

    /** Starts the copy or, after a stop, resumes from there. */
    Running start(Trial trial) throws Exception;
}
