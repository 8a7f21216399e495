package io.penstock.tests.simulation;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.Random;

/** Decides when one scope's destinations fail. */
final class Weather {
    static final String INJECTED = "The simulation has made it fail.";

    /** The job dies in the middle of a call on a destination. */
    static final class Crash extends RuntimeException {
        Crash() {
            super(INJECTED, null, false, false);
        }
    }

    private final Random random;
    private boolean calm;
    boolean targetIsAway;
    boolean storeIsAway;
    boolean refusesRows;
    boolean hasCrashed;

    Weather(Random random) {
        this.random = random;
    }

    static PenstockException unreachable() {
        return new PenstockException(ErrorCode.UNREACHABLE, INJECTED);
    }

    void change() {
        targetIsAway = random.nextInt(4) == 0;
        storeIsAway = random.nextInt(12) == 0;
        refusesRows = random.nextInt(6) == 0;
    }

    void clear() {
        targetIsAway = false;
        storeIsAway = false;
        refusesRows = false;
    }

    void calmDown() {
        clear();
        calm = true;
    }

    boolean strikes(int once) {
        return !calm && random.nextInt(once) == 0;
    }

    /** Before and after each commit. */
    void mayStrike() {
        if (hasCrashed || strikes(400)) {
            hasCrashed = true;
            throw new Crash();
        } else if (strikes(400)) {
            throw unreachable();
        }
    }
}
