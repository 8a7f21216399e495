package io.penstock.tests.benchmark;

import java.util.Optional;

/** One entry in the comparison. Those that can share a source all copy it, and then all catch up on one backlog. */
interface Contender {
    String name();

    default boolean reads(Source source, Variant variant) {
        return true;
    }

    /** Whether Postgres must log whole old rows for it, which the others must not have to read. */
    default boolean needsOldRows() {
        return false;
    }

    /** Builds what the contender needs, before any server starts. */
    default void build() {}

    /** Empty if it does not copy. */
    Optional<Trial.Timing> copy(Trial trial) throws Exception;

    Trial.Timing catchUp(Trial trial) throws Exception;
}
