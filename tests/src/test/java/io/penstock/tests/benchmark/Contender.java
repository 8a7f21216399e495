package io.penstock.tests.benchmark;

/** One entry in the comparison. */
interface Contender {
    String name();

    default boolean reads(Source source) {
        return true;
    }

    /** Builds what the contender needs, before any server starts. */
    default void build() {}

    Trial.Result measure(Trial trial) throws Exception;
}
