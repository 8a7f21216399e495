package io.penstock.tests.faults;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.util.List;
import java.util.Random;

/** A source of a campaign's own. */
public interface Site extends AutoCloseable {
    Engine engine();

    /** On the server that is the primary now. */
    TestDatabase database();

    /** Without TLS. It stays good through a failover, but for its ports. */
    String url();

    /** Those in the URL, as they are now. */
    List<Integer> ports();

    /** Crashes some part of it, and starts that again. */
    void restart(Random random);

    /** Makes another server the primary. */
    void failOver();

    /** Tries until the source takes it. */
    default void migrate(String ddl) {
        Wait.patiently("the source takes DDL")
                .ignoreExceptions()
                .untilAsserted(() -> database().execute(ddl));
    }

    @Override
    void close();
}
