package io.penstock.sources;

import io.penstock.model.Position;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.SpillQueue;
import io.penstock.model.table.RowKey;
import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.engine.LogStart;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The log between an old checkpoint and the sinks, which the source has discarded. The sinks have it all, so only the state
 * must catch up, and then the log goes on from where they are.
 *
 * @param elements recalled keys and truncates, in order
 */
record Gap(LogStart end, SpillQueue elements) implements AutoCloseable {
    /** Empty if the sinks are no further than the checkpoint, so that there is nothing to pass over. */
    static Optional<Gap> between(
            LogStart start, List<Position> sinks, Position.Format positions, LogArchive archive, Path spillDirectory) {
        Position from = positions.parse(start.position());
        return sinks.stream()
                .filter(slowest -> sinks.stream().allMatch(sink -> sink.contains(slowest))
                        && slowest.contains(from)
                        && !from.contains(slowest))
                .findFirst()
                .map(to -> recall(
                        archive, from, to, start.notes(), new SpillQueue(spillDirectory, Delivery.MAX_HEAP_BYTES)));
    }

    @Override
    public void close() {
        elements.close();
    }

    private static Gap recall(LogArchive archive, Position from, Position to, String notes, SpillQueue elements) {
        try {
            return new Gap(
                    new LogStart(to.text(), archive.recall(from, to, notes, new LogArchive.Listener() {
                        @Override
                        public void key(RowKey key, boolean held) {
                            elements.add(new Element.Recalled(key, 0, held));
                        }

                        @Override
                        public void truncate(long table) {
                            elements.add(new Element.Truncate(0, table));
                        }
                    })),
                    elements);
        } catch (RuntimeException e) {
            elements.close();
            throw e;
        }
    }
}
