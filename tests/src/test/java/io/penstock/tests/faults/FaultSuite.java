package io.penstock.tests.faults;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fault campaign. docs/faults.md has its commands. */
public abstract class FaultSuite {
    protected abstract Site newSite();

    @Tag("long")
    @ParameterizedTest
    @MethodSource("seeds")
    void aHundredFaultsLoseNothing(long seed) {
        run(seed, Fault.deal(new Random(seed), Integer.getInteger("penstock.faults", 100)), false, true);
    }

    @Tag("long")
    @Test
    void noMaskedValueIsLeftAnywhereByACampaign() {
        long seed = seeds().findFirst().orElseThrow();
        run(seed, Fault.deal(new Random(seed), Integer.getInteger("penstock.faults", 24)), true, false);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("seeds")
    void kafkasTopicsHaveEachChangeOnceAfterACampaign(long seed) {
        try (Site site = newSite();
                KafkaCampaign campaign = new KafkaCampaign(site, seed)) {
            System.out.printf(
                    "%s into Kafka, seed %d: %s%n",
                    getClass().getSimpleName(),
                    seed,
                    campaign.run(KafkaCampaign.deal(new Random(seed), Integer.getInteger("penstock.faults", 60))));
        }
    }

    static LongStream seeds() {
        return Arrays.stream(System.getProperty("penstock.faultSeeds", "1,2,3").split(","))
                .mapToLong(Long::parseLong);
    }

    protected void runShort() {
        run(
                1,
                List.of(
                        Fault.CUT_TARGET,
                        Fault.KILL_JOB,
                        Fault.LOSE_COMMIT_REPLY,
                        Fault.RESTART_TARGET,
                        Fault.LOSE_MANIFEST_REPLY,
                        Fault.HALF_OPEN_TARGET,
                        Fault.CUT_SOURCE,
                        Fault.STALL_STORE,
                        Fault.RESTART_SOURCE,
                        Fault.STALL_SOURCE,
                        Fault.LOSE_COMMIT_REPLY,
                        Fault.ROLL_BACK_TARGET),
                false,
                false);
    }

    private void run(long seed, List<Fault> faults, boolean masks, boolean thorough) {
        try (Site site = newSite();
                Campaign campaign = new Campaign(site, seed, masks, thorough)) {
            System.out.printf("%s, seed %d: %s%n", getClass().getSimpleName(), seed, campaign.run(faults));
        } catch (AssertionError e) {
            // Maven shows a failure only once the whole class has run, which takes most of an hour.
            e.printStackTrace(System.out);
            throw e;
        }
    }
}
