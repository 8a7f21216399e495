package io.penstock.sources.log.resume;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.state.LogState;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The log between an old checkpoint and the sinks, which the source has discarded. The sinks have it all, so only the keyed state
 * must catch up, from the scopes' backups, and then the log goes on from the slowest sink.
 *
 * @param elements archived keys and truncates, in order within each scope
 * @param unarchived the scopes that have no backup, and so must be copied again
 */
public record Gap(LogStart end, SpillQueue elements, List<Integer> unarchived) {
    /** The result is empty if there is no backup, or if the sinks are no further than the checkpoint, so that there is nothing to pass over. */
    public static Optional<Gap> after(
            LogState state, SourceConfig config, List<SinkProgress> sinks, Set<Integer> afresh, Path spillDirectory) {
        SortedMap<Integer, LogArchive> archives = new TreeMap<>();
        config.backups()
                .forEach((scope, backup) ->
                        Optional.ofNullable(backup.archive()).ifPresent(archive -> archives.put(scope, archive)));
        archives.keySet().removeAll(afresh);
        Map<Integer, List<Position>> reached = new TreeMap<>();
        archives.keySet()
                .forEach(scope -> reached.put(
                        scope,
                        sinks.get(scope).positions(state.lineage()).stream()
                                .map(config.positions()::parse)
                                .toList()));
        archives.keySet().removeIf(scope -> requireNonNull(reached.get(scope)).isEmpty());
        List<Position> all = reached.values().stream().flatMap(List::stream).toList();
        Position from = state.position();
        return all.stream()
                .filter(slowest -> all.stream().allMatch(sink -> sink.contains(slowest))
                        && slowest.contains(from)
                        && !from.contains(slowest))
                .findFirst()
                .map(to -> readKeys(state, archives, to, new SpillQueue(spillDirectory, SpillQueue.BATCH_HEAP_BYTES)));
    }

    private static Gap readKeys(
            LogState state, SortedMap<Integer, LogArchive> archives, Position to, SpillQueue elements) {
        try {
            String notes = state.notes();
            for (Map.Entry<Integer, LogArchive> archive : archives.entrySet()) {
                int scope = archive.getKey();
                notes = archive.getValue().readKeys(state.position(), to, notes, new LogArchive.Listener() {
                    @Override
                    public void key(RowKey key, boolean held) {
                        elements.add(new Element.ArchivedKey(scope, key, 0, held));
                    }

                    @Override
                    public void truncate(long table) {
                        elements.add(new Element.Truncate(Element.UNORDERED, scope, table));
                    }
                });
            }
            return new Gap(
                    new LogStart(to.text(), notes),
                    elements,
                    IntStream.range(0, state.scopes().size())
                            .filter(scope -> !archives.containsKey(scope))
                            .boxed()
                            .toList());
        } catch (RuntimeException e) {
            elements.close();
            throw e;
        }
    }
}
