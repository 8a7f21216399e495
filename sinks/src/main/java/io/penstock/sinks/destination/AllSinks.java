package io.penstock.sinks.destination;

import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The source's view of several sinks together. */
public record AllSinks(List<SinkProgress> sinks) implements SinkProgress {
    public AllSinks {
        sinks = List.copyOf(sinks);
    }

    @Override
    public boolean claim(String lineage) {
        boolean restart = false;
        for (SinkProgress sink : sinks) {
            restart |= sink.claim(lineage);
        }
        return restart;
    }

    @Override
    public void join(String lineage) {
        sinks.forEach(sink -> sink.join(lineage));
    }

    /** Only one of the sinks counts epochs. */
    @Override
    public Fence fence(String lineage) {
        List<Fence> fences = sinks.stream().map(sink -> sink.fence(lineage)).toList();
        return new Fence(
                fences.stream().mapToLong(Fence::epoch).max().orElse(0),
                fences.stream().flatMap(fence -> fence.positions().stream()).toList(),
                fences.stream()
                        .flatMap(fence -> fence.backupPositions().stream())
                        .toList(),
                fences.stream().flatMap(fence -> fence.horizons().stream()).toList(),
                fences.stream().flatMap(fence -> fence.definitions().stream()).toList(),
                fences.stream().mapToLong(Fence::backupChunks).max().orElse(0),
                fences.stream().mapToLong(Fence::release).max().orElse(0));
    }

    @Override
    public boolean showsEveryChange() {
        return sinks.stream().anyMatch(SinkProgress::showsEveryChange);
    }

    @Override
    public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        return sinks.stream().allMatch(sink -> sink.readMoved(lineage, afterRelease, checkpoint, keys));
    }

    @Override
    public List<String> positions(String lineage) {
        List<List<String>> each =
                sinks.stream().map(sink -> sink.positions(lineage)).toList();
        return each.stream().anyMatch(List::isEmpty)
                ? List.of()
                : each.stream().flatMap(List::stream).toList();
    }

    @Override
    public Optional<Position> retainFrom(Position checkpointed) {
        Optional<Position> oldest = Optional.of(checkpointed);
        for (SinkProgress sink : sinks) {
            oldest = oldest.flatMap(sink::retainFrom);
        }
        return oldest;
    }

    @Override
    public void doubts(String lineage, Consumer<RowKey> keys) {
        sinks.forEach(sink -> sink.doubts(lineage, keys));
    }

    /** Only a target is repaired, and there is one at most. */
    @Override
    public RepairMarks.Watch watchRepairs(String lineage) {
        return sinks.stream()
                .map(sink -> sink.watchRepairs(lineage))
                .filter(watch -> !watch.equals(RepairMarks.Watch.NONE))
                .findFirst()
                .orElse(RepairMarks.Watch.NONE);
    }
}
