package io.penstock.tests.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.tests.support.Backups;
import io.penstock.tests.support.DuckDb;
import io.penstock.tests.support.Restore;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * What every source must do, with each case as one table of a single job. The target is compared with the source's own
 * SELECT … WHERE after the copy and after every round of changes, and the job is crashed or rescaled in between. So is a restore
 * of its backup, and what DuckDB reads there.
 */
public abstract class ConformanceSuite {
    private static final int MAX_RERUNS = 3;

    protected abstract Engine engine();

    /** The engine's own filters, types and kinds of table. */
    protected abstract List<Case> engineCases();

    /** Whatever the cases share, such as types. */
    protected abstract void prepare(TestDatabase source);

    /** A case that stops the job fails alone, and the others run again without it. */
    @TestFactory
    Stream<DynamicTest> everyCaseEqualsTheSource() {
        Pattern wanted = Pattern.compile(System.getProperty("penstock.case", ""));
        List<Case> cases = Stream.concat(MoveCases.of(engine()).stream(), engineCases().stream())
                .filter(each -> wanted.matcher(each.title).find())
                .toList();
        assertThat(cases).as("the cases that match penstock.case").isNotEmpty();
        Map<Case, Outcome> outcomes = new LinkedHashMap<>();
        List<Case> left = new ArrayList<>(cases);
        while (!left.isEmpty()) {
            Map<Case, Outcome> attempt = new LinkedHashMap<>();
            left.forEach(each -> attempt.put(each, new Outcome()));
            outcomes.putAll(attempt);
            try {
                run(attempt);
                break;
            } catch (Exception | AssertionError failure) {
                Case culprit = left.stream()
                        .filter(each -> isNamedIn(each, failure))
                        .findFirst()
                        .orElse(null);
                if (culprit == null || cases.size() - left.size() == MAX_RERUNS) {
                    throw new AssertionError("The job of all the cases failed", failure);
                }
                outcomes.get(culprit).failure = failure;
                left.remove(culprit);
            }
        }
        return cases.stream()
                .map(each -> dynamicTest(each.title, () -> outcomes.get(each).check(each)));
    }

    private static boolean isNamedIn(Case each, Throwable failure) {
        Pattern table = Pattern.compile("(?<!\\w)" + Pattern.quote(each.table) + "(?!\\w)");
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> table.matcher(cause.toString()).find());
    }

    private void run(Map<Case, Outcome> outcomes) {
        List<Case> cases = List.copyOf(outcomes.keySet());
        int rounds = cases.stream().mapToInt(each -> each.rounds.size()).max().orElseThrow();
        TestDatabase source = engine().newSource();
        TestDatabase target = engine().newTarget();
        prepare(source);
        try (Sync sync = new Sync(source, target)) {
            for (Case each : cases) {
                each.setUp.forEach(source::execute);
                each.targetSetUp.forEach(target::execute);
                sync.table(each.table, each.settings);
            }
            sync.parallelism(2)
                    .backup(Map.of())
                    .withoutPeriodicCheckpoints()
                    .start()
                    .catchUp();
            outcomes.forEach((each, outcome) -> outcome.compare("the copy", each, sync, target));
            for (int round = 0; round < rounds; round++) {
                play(round, cases, source);
                sync.catchUp();
                String moment = "round " + (round + 1);
                outcomes.forEach((each, outcome) -> outcome.compare(moment, each, sync, target));
                if (round == 0) {
                    sync.crash().parallelism(3).start();
                } else if (round == 1) {
                    sync.stop().parallelism(1).start();
                }
            }
            compareBackup(sync.stop(), source, outcomes);
        } finally {
            source.release();
            target.release();
        }
    }

    /** Through the chain into a database, and through a compaction into DuckDB. */
    private void compareBackup(Sync sync, TestDatabase source, Map<Case, Outcome> outcomes) {
        TestDatabase restored = engine().newTarget();
        try (DuckDb duck = new DuckDb(sync.backupPath())) {
            outcomes.keySet().forEach(each -> each.targetSetUp.forEach(restored::execute));
            new Restore(sync.backupPath(), restored).run();
            Backups.succeed("compact", sync.backupPath());
            JsonNode compaction = Backups.newestCompaction(sync.backupPath());
            outcomes.forEach((each, outcome) -> {
                outcome.add("a restore", Sync.difference(outcome.expected, restored, each.table));
                if (each.isOfValues) {
                    List<String> cells =
                            source.cells(each.table, "v", Objects.toString(each.settings.get("where"), "1 = 1"));
                    outcome.add("a read by DuckDB", duck.difference(cells, compaction, each.table, "v"));
                }
            });
        } finally {
            restored.release();
        }
    }

    private void play(int round, List<Case> cases, TestDatabase source) {
        cases.stream()
                .filter(each -> round < each.rounds.size())
                .forEach(each -> source.execute(engine().beforeWriting(each.table) + each.rounds.get(round)));
    }

    private static final class Outcome {
        private final List<String> differences = new ArrayList<>();
        private final Set<List<String>> statesSeen = new HashSet<>();

        private List<String> expected;
        private Throwable failure;

        void compare(String moment, Case each, Sync sync, TestDatabase target) {
            expected = sync.expectedRows(each.table, each.columns);
            add(moment, Sync.difference(expected, target, each.table));
            statesSeen.add(expected);
        }

        void add(String moment, List<String> lines) {
            lines.forEach(line -> differences.add("after " + moment + ": " + line));
        }

        void check(Case each) throws Throwable {
            if (failure != null) {
                throw failure;
            }
            assertThat(differences).as(each.title).isEmpty();
            assertThat(statesSeen.size())
                    .as("%s must change what matches, or it tests nothing", each.title)
                    .isGreaterThan(1);
        }
    }
}
