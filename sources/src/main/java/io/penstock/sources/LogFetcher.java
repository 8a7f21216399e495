package io.penstock.sources;

import static java.util.Objects.requireNonNull;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Position;
import io.penstock.model.SinkProgress;
import io.penstock.model.table.RepairMarks;
import io.penstock.model.table.Scope;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.judge.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and judges the log on a thread of its own. */
final class LogFetcher implements Handover.Fetcher {
    private final ChangeSource engine;
    private final Scope scope;
    private final SinkProgress sinks;
    private final @Nullable LogArchive archive;
    private final Split.Log split;
    private final Handover handover;
    private final Path spillDirectory;
    private final SourceMetrics metrics;
    private final AtomicReference<@Nullable Position> checkpointed = new AtomicReference<>();

    private @Nullable Gap gap;

    LogFetcher(
            ChangeSource engine,
            Scope scope,
            SinkProgress sinks,
            @Nullable LogArchive archive,
            Split.Log split,
            Handover handover,
            Path spillDirectory,
            SourceMetrics metrics) {
        this.engine = engine;
        this.scope = scope.followed();
        this.sinks = metrics.metered(sinks);
        this.archive = archive;
        this.split = split;
        this.handover = handover;
        this.spillDirectory = spillDirectory;
        this.metrics = metrics;
    }

    /** Called from the task thread, for a position that a completed checkpoint holds. */
    void confirm(Position position) {
        checkpointed.set(position);
    }

    @Override
    public void fetch() throws InterruptedException {
        // The log is opened first: a job that cannot have it must not fence the one that does.
        try (LogReader log = open();
                Judge judge = new Judge(() -> metrics.metered(engine.database()::openOracle), metrics::asked);
                BatchBuilder batch = new BatchBuilder(judge, log::notes, spillDirectory)) {
            Delivery.LogOpened opened = opened(log);
            RepairMarks.Watch repairs = opened.repairs();
            try (repairs) {
                handover.put(opened, log::keepAlive);
                while (!Thread.interrupted()) {
                    boolean idle = !log.poll(batch);
                    if (batch.isReady(idle)) {
                        handover.put(batch.take(), log::keepAlive);
                    }
                    passOnCheckpoint(log);
                }
            } finally {
                passOnCheckpoint(log);
            }
        }
    }

    /** An old savepoint can be from before the log that the source still has. */
    private LogReader open() {
        try {
            return engine.openLog(scope, split.start(), spillDirectory);
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.POSITION_LOST || archive == null) {
                throw e;
            }
            List<Position> stored = sinks.positions(split.lineage()).stream()
                    .map(engine.positions()::parse)
                    .toList();
            Gap passed = Gap.between(split.start(), stored, engine.positions(), archive, spillDirectory)
                    .orElseThrow(() -> e);
            gap = passed;
            try {
                return engine.openLog(scope, passed.end(), spillDirectory);
            } catch (RuntimeException again) {
                passed.close();
                throw again;
            }
        }
    }

    private Delivery.LogOpened opened(LogReader log) {
        SinkProgress.Fence fence = sinks.fence(split.lineage());
        List<Position> stored =
                fence.positions().stream().map(engine.positions()::parse).toList();
        stored.forEach(log::requireKnown);
        Stream.concat(fence.horizons().stream(), Stream.ofNullable(split.horizon()))
                .map(engine.positions()::parse)
                .forEach(log::requireReadsKept);
        if (stored.isEmpty() && split.horizon() == null) {
            log.requireReadsKept(null);
        }
        // Every chunk was read before the fence, so a position taken after it is a horizon for them all. After a gap,
        // the
        // target may hold a row that only it has read back, until the log gets to where that row left.
        String horizon = split.horizon();
        return new Delivery.LogOpened(
                fence.epoch(),
                horizon == null || gap != null ? log.now() : engine.positions().parse(horizon),
                stored,
                gap,
                sinks.watchRepairs(split.lineage()));
    }

    private void passOnCheckpoint(LogReader log) {
        if (checkpointed.get() != null) {
            sinks.retainFrom(requireNonNull(checkpointed.getAndSet(null))).ifPresent(log::confirm);
        }
    }
}
