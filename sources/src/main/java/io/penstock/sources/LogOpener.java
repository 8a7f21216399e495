package io.penstock.sources;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.Scope;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.engine.LogReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the log, fences the sinks once, and makes sure at every opening that the server is the one that they know. */
final class LogOpener implements AutoCloseable {
    private final ChangeSource engine;
    private final List<SinkProgress> sinks;
    private final @Nullable LogArchive archive;
    private final Path spillDirectory;
    private final List<Position> sinkPositions = new ArrayList<>();
    private final List<Position> sinkHorizons = new ArrayList<>();
    private RepairMarks.Watch repairs = RepairMarks.Watch.NONE;
    private @Nullable Gap gap;

    LogOpener(Feed feed, Path spillDirectory, SourceMetrics metrics) {
        StoredCopy backup = feed.backup();
        this.engine = feed.engine();
        this.sinks = feed.sinks().stream().map(metrics::metered).toList();
        this.archive = backup == null ? null : backup.archive();
        this.spillDirectory = spillDirectory;
    }

    /** An old savepoint can be from before the log that the source still has. */
    LogReader openFirst(Scope scope, Split.Log split) {
        try {
            return engine.openLog(scope, split.start(), spillDirectory);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.POSITION_LOST || archive == null) {
                throw e;
            }
            if (gap == null) {
                gap = Gap.between(
                                split.start(),
                                parse(sinks.get(0).positions(split.lineage())),
                                engine.positions(),
                                archive,
                                spillDirectory)
                        .orElseThrow(() -> e);
            }
            return engine.openLog(scope, gap.end(), spillDirectory);
        }
    }

    /** The log is opened first: a job that cannot have it must not fence the one that does. */
    List<SinkProgress.Fence> fence(String lineage, Revision revision) {
        return IntStream.range(0, sinks.size())
                .mapToObj(place -> {
                    if (revision.isAfresh(place)) {
                        sinks.get(place).join(lineage);
                    }
                    return sinks.get(place).fence(lineage);
                })
                .toList();
    }

    /** Hands the gap over. */
    Delivery.LogOpened opened(LogReader log, Split.Log split, List<SinkProgress.Fence> fences, Revision revision) {
        List<Delivery.Fenced> fenced = new ArrayList<>();
        for (SinkProgress.Fence fence : fences) {
            boolean afresh = revision.isAfresh(fenced.size());
            List<Position> positions = parse(afresh ? List.of() : fence.positions());
            sinkPositions.addAll(positions);
            sinkHorizons.addAll(parse(afresh ? List.of() : fence.horizons()));
            fenced.add(new Delivery.Fenced(
                    fence.epoch(), positions, parse(afresh ? List.of() : fence.backupPositions()), afresh));
        }
        requireSameServer(log, split);
        String horizon = split.horizon();
        if (sinkPositions.isEmpty() && horizon == null) {
            log.requireReadsKept(null);
        }
        Delivery.Planned planned = revision.announce();
        // A repair is refused where there are several scopes.
        repairs = planned.scopes().several() ? repairs : sinks.get(0).watchRepairs(split.lineage());
        // Every chunk was read before the fence, so a position taken after it is a horizon for them all. After a gap,
        // the target may hold a row that only it has read back, until the log gets to where that row left.
        Position head = log.now();
        Delivery.LogOpened opened = new Delivery.LogOpened(
                planned,
                fenced,
                horizon == null || gap != null ? head : engine.positions().parse(horizon),
                head,
                gap,
                repairs);
        gap = null;
        return opened;
    }

    LogReader reopen(Scope scope, Split.Log split) {
        LogReader log = engine.openLog(scope, split.start(), spillDirectory);
        try {
            Position start = engine.positions().parse(split.start().position());
            sinkPositions.removeIf(start::contains);
            requireSameServer(log, split);
            return log;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** Until then, some sink skips transactions, and could not take a table's rows in their place. */
    boolean isPastSinks(Position position) {
        return sinkPositions.stream().allMatch(position::contains);
    }

    /** Where the source must keep its log from, given a completed checkpoint; empty if it may discard none. */
    Optional<Position> retainFrom(Position checkpointed) {
        Optional<Position> oldest = Optional.of(checkpointed);
        for (SinkProgress scope : sinks) {
            oldest = oldest.flatMap(scope::retainFrom);
        }
        return oldest;
    }

    @Override
    public void close() {
        repairs.close();
        if (gap != null) {
            gap.close();
        }
    }

    private void requireSameServer(LogReader log, Split.Log split) {
        sinkPositions.stream().distinct().forEach(log::requireKnown);
        sinkHorizons.forEach(log::requireReadsKept);
        Stream.ofNullable(split.horizon()).map(engine.positions()::parse).forEach(log::requireReadsKept);
    }

    private List<Position> parse(List<String> positions) {
        return positions.stream().map(engine.positions()::parse).toList();
    }
}
