package io.penstock.tests.stored;

import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;

/** The databases of one engine's fixtures, and the way in which they are kept from one release to the next. */
interface Site extends AutoCloseable {
    /** Its folder among the fixtures. */
    Path folder();

    List<Fixture> fixtures();

    TestDatabase source(Fixture fixture);

    TestDatabase target(Fixture fixture, String region);

    String progressTable();

    /** Runs one statement in the source. The log gets no before image, and no unchanged large value. */
    void write(Fixture fixture, String statement);

    /** Makes empty databases, for a fixture that is to be written. */
    void create(Fixture fixture);

    /** Keeps the fixture's databases, once its job has ended. */
    void store(Fixture fixture);

    /** Puts the fixture's databases back, with a log that goes on from the stored position. */
    void load(Fixture fixture);

    @Override
    void close();
}
