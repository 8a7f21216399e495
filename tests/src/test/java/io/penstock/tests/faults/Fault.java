package io.penstock.tests.faults;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What a campaign does to a pipeline, and how often in a hundred. */
enum Fault {
    KILL_JOB(8),
    KILL_FOLLOWER(2),
    KILL_COMPACTION(2),
    RESTART_SOURCE(3),
    RESTART_TARGET(3),
    RESTART_STORE(1),
    CUT_SOURCE(12),
    CUT_TARGET(11),
    CUT_STORE(6),
    STALL_SOURCE(7),
    STALL_TARGET(7),
    STALL_STORE(6),
    SILENCE_SOURCE(1),
    SILENCE_TARGET(1),
    SILENCE_STORE(1),
    HALF_OPEN_SOURCE(3),
    HALF_OPEN_TARGET(6),
    LOSE_COMMIT_REPLY(9),
    LOSE_MANIFEST_REPLY(7),
    FULL_DISK(1),
    WAKE_OLD_JOB(1),
    ROLL_BACK_TARGET(1),
    FAIL_OVER(1);

    // These can fall before there is a log to read or a backup to follow.
    private static final List<Fault> AT_SOURCE_IN_COPY = List.of(KILL_JOB, RESTART_SOURCE, CUT_SOURCE);
    private static final List<Fault> AT_DESTINATION_IN_COPY =
            List.of(RESTART_TARGET, CUT_TARGET, CUT_STORE, HALF_OPEN_TARGET, LOSE_COMMIT_REPLY);

    private final int share;

    Fault(int share) {
        this.share = share;
    }

    /** One of several scopes gets no more of the first copy once its destination has failed, so it has only one such fault, and that comes last. */
    static List<Fault> dealForFirstCopy(Random random, boolean severalScopes) {
        List<Fault> faults = new ArrayList<>(AT_SOURCE_IN_COPY);
        faults.addAll(severalScopes ? List.of() : AT_DESTINATION_IN_COPY);
        Collections.shuffle(faults, random);
        faults.addAll(severalScopes ? List.of(HALF_OPEN_TARGET) : List.of());
        return faults;
    }

    /** Every hundred has each of them, in its share. */
    static List<Fault> deal(Random random, int count) {
        List<Fault> faults = new ArrayList<>();
        while (faults.size() < count) {
            List<Fault> deck = new ArrayList<>();
            Arrays.stream(values()).forEach(fault -> deck.addAll(Collections.nCopies(fault.share, fault)));
            Collections.shuffle(deck, random);
            faults.addAll(deck);
        }
        return faults.subList(0, count);
    }
}
