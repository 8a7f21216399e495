package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * What every source must do, with each case as one table of a single job. The target is compared with the source's own
 * SELECT … WHERE after the copy and after every round of changes, and the job is crashed or rescaled in between.
 */
public abstract class ConformanceSuite {
    protected abstract Engine engine();

    /** The engine's own filters, types and kinds of table. */
    protected abstract List<Case> engineCases();

    /** Whatever the cases share, such as types. */
    protected abstract void prepare(TestDatabase source);

    @TestFactory
    Stream<DynamicTest> everyCaseEqualsTheSource() {
        List<Case> cases = Stream.concat(MoveCases.of(engine()).stream(), engineCases().stream())
                .toList();
        Map<Case, Outcome> outcomes = new LinkedHashMap<>();
        TestDatabase source = engine().newSource();
        TestDatabase target = engine().newTarget();
        prepare(source);
        try (Sync sync = new Sync(source, target)) {
            for (Case each : cases) {
                each.setUp.forEach(source::execute);
                each.targetSetUp.forEach(target::execute);
                sync.table(each.table, each.settings);
                outcomes.put(each, new Outcome());
            }
            sync.parallelism(2).withoutPeriodicCheckpoints().start().catchUp();
            outcomes.forEach((each, outcome) -> outcome.compare("the copy", each, sync));

            for (int round = 0;
                    round
                            < cases.stream()
                                    .mapToInt(each -> each.rounds.size())
                                    .max()
                                    .orElseThrow();
                    round++) {
                play(round, cases, source);
                sync.catchUp();
                String moment = "round " + (round + 1);
                outcomes.forEach((each, outcome) -> outcome.compare(moment, each, sync));
                if (round == 0) {
                    sync.crash().parallelism(3).start();
                } else if (round == 1) {
                    sync.stop().parallelism(1).start();
                }
            }
        } finally {
            source.release();
            target.release();
        }
        return outcomes.entrySet().stream()
                .map(entry ->
                        dynamicTest(entry.getKey().title, () -> entry.getValue().check(entry.getKey())));
    }

    private void play(int round, List<Case> cases, TestDatabase source) {
        cases.stream()
                .filter(each -> round < each.rounds.size())
                .forEach(each -> source.execute(engine().beforeWriting(each.table) + each.rounds.get(round)));
    }

    private static final class Outcome {
        private final List<String> differences = new ArrayList<>();
        private final Set<List<String>> statesSeen = new HashSet<>();

        void compare(String moment, Case each, Sync sync) {
            sync.difference(each.table, each.columns).forEach(line -> differences.add("after " + moment + ": " + line));
            statesSeen.add(sync.expectedRows(each.table, each.columns));
        }

        void check(Case each) {
            assertThat(differences).as(each.title).isEmpty();
            assertThat(statesSeen.size())
                    .as("%s must change what matches, or it tests nothing", each.title)
                    .isGreaterThan(1);
        }
    }
}
