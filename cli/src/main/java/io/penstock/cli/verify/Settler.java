package io.penstock.cli.verify;

import static java.util.Objects.requireNonNull;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells differences from changes in flight. Each round reads the source, waits for the target to pass that moment, and reads the target. */
final class Settler {
    private static final int MAX_VERSIONS = 50_000;

    /** The target is read just after it has passed the round's start, so later versions are of no use. */
    private static final Duration SAMPLING = Duration.ofSeconds(1);

    private final SourceAndTarget ends;
    private final Duration timeout;
    private boolean jobIsBehind;

    Settler(SourceAndTarget ends, Duration timeout) {
        this.ends = ends;
        this.timeout = timeout;
    }

    /** Returns all but the keys that were seen to be right. */
    List<Suspect> settle(TablePair table, Collection<RowKey> keys) {
        Map<RowKey, Suspect> open = new LinkedHashMap<>();
        keys.forEach(key ->
                open.put(key, new Suspect(key, table.plan().output().columns().size())));
        List<Suspect> left = new ArrayList<>();
        Deadline deadline = Deadline.after(timeout);
        while (!open.isEmpty() && !jobIsBehind && !deadline.hasPassed()) {
            round(table, open);
            Set<RowKey> due = keysOf(open, Suspect::isDifference);
            if (!due.isEmpty() && ends.source().awaitHiddenCommits(deadline)) {
                sample(table, open, due);
                due.stream()
                        .filter(key -> requireNonNull(open.get(key)).isDifference())
                        .forEach(key -> left.add(requireNonNull(open.remove(key))));
            }
        }
        // What has been gathered of the open keys was not confirmed.
        open.keySet().forEach(key -> left.add(new Suspect(key, 0)));
        return left;
    }

    private void round(TablePair table, Map<RowKey, Suspect> open) {
        long writesBefore = ends.job().writes();
        open.values().forEach(Suspect::beginRound);
        sample(table, open, open.keySet());
        // Links are followed once in a round. That can take long, so the rows that they gave are then read again by key
        // alone.
        boolean linked = table.plan().isChosenByLinks();
        Predicate<Suspect> followed = suspect -> !linked || suspect.last(TablePair.Side.SOURCE) != null;
        if (linked) {
            resample(table, open, keysOf(open, followed));
        }
        Set<RowKey> changing = keysOf(open, followed.and(Suspect::isChanging));
        Deadline sampling = Deadline.after(SAMPLING);
        JobFollower.Outcome outcome = ends.job().catchUp(Deadline.after(timeout), () -> {
            boolean samples = !changing.isEmpty() && !sampling.hasPassed();
            if (samples) {
                resample(table, open, changing);
            }
            return samples;
        });
        jobIsBehind = outcome == JobFollower.Outcome.TIMED_OUT;
        if (!jobIsBehind) {
            Map<RowKey, Row> rows = table.summaries(TablePair.Side.TARGET, open.keySet());
            boolean quiet = ends.job().writes() == writesBefore;
            open.values().removeIf(suspect -> suspect.sawAtTarget(rows.get(suspect.key()), quiet));
        }
    }

    private static void sample(TablePair table, Map<RowKey, Suspect> open, Set<RowKey> keys) {
        note(table.summaries(TablePair.Side.SOURCE, keys), open, keys);
    }

    private static void resample(TablePair table, Map<RowKey, Suspect> open, Set<RowKey> keys) {
        note(
                table.plan().isChosenByLinks()
                        ? table.summariesOfAnyRows(keys)
                        : table.summaries(TablePair.Side.SOURCE, keys),
                open,
                keys);
    }

    private static void note(Map<RowKey, Row> rows, Map<RowKey, Suspect> open, Set<RowKey> keys) {
        keys.forEach(key -> requireNonNull(open.get(key)).sawAtSource(rows.get(key), 1 + MAX_VERSIONS / keys.size()));
    }

    private static Set<RowKey> keysOf(Map<RowKey, Suspect> open, Predicate<Suspect> which) {
        return open.values().stream().filter(which).map(Suspect::key).collect(Collectors.toSet());
    }
}
