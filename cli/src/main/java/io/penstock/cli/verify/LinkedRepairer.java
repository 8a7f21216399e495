package io.penstock.cli.verify;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.Shell;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has the job mend the rows of linked tables. The job keeps its own account of which of those are in the scope, and would never delete one that was written behind
 * its back. A row can wait for its parent in another table, so the keys of all tables are handed over together.
 */
final class LinkedRepairer {
    private static final int MAX_KEYS = 100_000;
    private static final Duration FIRST_REST = Duration.ofMillis(50);
    private static final Duration LONGEST_REST = Duration.ofSeconds(5);

    /**
     * What was found of a key.
     *
     * @param atSource as the source spells it
     */
    private record Doubt(RowKey atSource, Difference difference) {}

    /** One table's keys, as they are compared. */
    private record Doubts(Map<RowKey, Doubt> all, Set<RowKey> left) {}

    private final SourceAndTarget ends;
    private final Settler settler;
    private final Duration timeout;
    private final Map<TablePair, Doubts> tables = new LinkedHashMap<>();
    private int count;
    private @Nullable String obstacle;

    LinkedRepairer(SourceAndTarget ends, Settler settler, Duration timeout) {
        this.ends = ends;
        this.settler = settler;
        this.timeout = timeout;
    }

    /** Returns why some row is still wrong. */
    Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    boolean hasKeys() {
        return count > 0;
    }

    /** A table that is right is included too, so that its keys from an earlier repair are withdrawn. */
    void include(TablePair table) {
        tables.put(table, new Doubts(new LinkedHashMap<>(), new LinkedHashSet<>()));
    }

    /** Returns the suspects for which there is no room. */
    List<Suspect> add(TablePair table, List<Suspect> suspects) {
        List<Suspect> taken = suspects.subList(0, Math.min(suspects.size(), MAX_KEYS - count));
        Map<RowKey, RowKey> spellings =
                table.spellingsAtSource(taken.stream().map(Suspect::key).collect(Collectors.toSet()));
        Doubts doubts = requireNonNull(tables.get(table));
        for (Suspect suspect : taken) {
            doubts.all()
                    .put(
                            suspect.key(),
                            new Doubt(
                                    spellings.getOrDefault(suspect.key(), suspect.key()),
                                    suspect.describe(table.plan(), false)));
            doubts.left().add(suspect.key());
        }
        count += taken.size();
        if (taken.size() < suspects.size()) {
            obstacle = String.format(
                    Locale.ROOT,
                    "A repair mends at most %,d linked rows. Repair again, or stop the job and copy the table again with `penstock run FILE --recopy %s`.",
                    MAX_KEYS,
                    Shell.word(table.plan().name()));
        }
        return suspects.subList(taken.size(), suspects.size());
    }

    /** Hands the keys over, and waits until their rows are right. */
    void repair() {
        if (tables.isEmpty()) {
            return;
        }
        Map<TableName, List<RowKey>> keys = new LinkedHashMap<>();
        tables.forEach((table, doubts) -> keys.put(
                table.plan().name(),
                doubts.all().values().stream().map(Doubt::atSource).toList()));
        ends.target().doubt(keys);
        if (hasKeys()) {
            awaitMended();
            tables.forEach((table, doubts) -> ends.target()
                    .keepDoubts(
                            table.plan().name(),
                            doubts.left().stream()
                                    .map(key -> requireNonNull(doubts.all().get(key))
                                            .atSource())
                                    .collect(Collectors.toSet())));
        }
    }

    /** Must be called after the repair. A key that was unsettled and is now right was never known to be wrong. */
    List<Difference> outcome(TablePair table) {
        Doubts doubts = requireNonNull(tables.get(table));
        List<Difference> differences = new ArrayList<>();
        doubts.all().forEach((key, doubt) -> {
            Difference found = doubt.difference();
            if (doubts.left().contains(key)) {
                differences.add(found);
            } else if (found.kind() != Difference.Kind.UNSETTLED) {
                differences.add(new Difference(found.kind(), found.key(), found.columns(), true));
            }
        });
        return differences;
    }

    private void awaitMended() {
        Deadline deadline = Deadline.after(timeout);
        JobFollower.Outcome heard = ends.job().await(deadline, ends.target()::marksAreHeard);
        for (Duration rest = FIRST_REST;
                heard != JobFollower.Outcome.NO_JOB;
                rest = Collections.min(List.of(rest.multipliedBy(2), LONGEST_REST))) {
            Deadline.rest(rest);
            tables.forEach((table, doubts) -> settle(table, doubts.left()));
            if (tables.values().stream().allMatch(doubts -> doubts.left().isEmpty())) {
                return;
            } else if (deadline.hasPassed()) {
                obstacle =
                        "The job has not mended them in time. A linked row also waits for the rows that bring it, so repair all tables, or raise --timeout.";
                return;
            }
            heard = ends.job().catchUp(deadline);
        }
        obstacle = "The rows of linked tables will be mended when the job next runs.";
    }

    private void settle(TablePair table, Set<RowKey> left) {
        List<RowKey> keys = List.copyOf(left);
        left.clear();
        for (int start = 0; start < keys.size(); start += table.batchKeys()) {
            settler.settle(table, keys.subList(start, Math.min(keys.size(), start + table.batchKeys())))
                    .forEach(suspect -> left.add(suspect.key()));
        }
    }
}
