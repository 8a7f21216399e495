package io.penstock.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {

    @Test
    void keepsThePromiseThroughThousandsOfCrashes() {
        Simulation.Tally tally =
                run(Long.getLong("penstock.firstSeed", 0), Integer.getInteger("penstock.crashes", 5000));

        assertThat(tally.liveCommits())
                .as("commits that were compared with the source")
                .isGreaterThan(tally.crashes() / 4);
        assertThat(tally.linkedTables()).as("linked tables that were compared").isGreaterThan(tally.crashes() / 4);
        assertThat(tally.alteredTables())
                .as("tables that were altered without a copy")
                .isGreaterThan(tally.crashes() / 100);
        assertThat(tally.renamedTables())
                .as("tables that were renamed without a copy")
                .isGreaterThan(tally.crashes() / 250);
        assertThat(tally.fallenBehind()).as("times that a scope was behind").isGreaterThan(tally.crashes() / 10);
    }

    @Test
    @Tag("long")
    void keepsThePromiseThroughAMillionCrashes() {
        assertThat(run(1_000_000, 1_000_000).crashes()).isGreaterThanOrEqualTo(1_000_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aSeedFixesEverything(long seed) {
        assertThat(Simulation.run(seed)).isEqualTo(Simulation.run(seed));
    }

    private static Simulation.Tally run(long firstSeed, int crashes) {
        Simulation.Tally tally = Simulation.Tally.NONE;
        for (long seed = firstSeed; tally.crashes() < crashes; seed++) {
            tally = tally.plus(Simulation.run(seed));
        }
        System.out.println(tally);
        return tally;
    }
}
