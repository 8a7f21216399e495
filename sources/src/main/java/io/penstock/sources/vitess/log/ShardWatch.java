package io.penstock.sources.vitess.log;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.GtidSet;
import io.penstock.sources.mysql.shared.position.BinlogRetention;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.MovedTables;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the stream with each shard's own position. A heartbeat says only that vtgate is alive, and a shard that is
 * stuck, throttled or purged is as quiet as an idle one. So is one whose tables have been moved away.
 */
final class ShardWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ShardWatch.class);
    private static final long SAMPLE_MILLIS = 500;
    private static final long SUSPICIOUS_MILLIS = 5000;

    /** What one shard had at some time, which the stream has yet to bring. */
    private record Goal(GtidSet gtids, long sourceMillis) {}

    private static final class Progress {
        private @Nullable Goal goal;
        private long currentAsOfMillis;
        // This is counted in looks, so that time in which nobody reads the stream does not count.
        private long quietMillis;
    }

    private final Keyspace keyspace;
    private final List<TableName> tables;
    private final Duration stallTimeout;
    private final Map<String, Progress> byShard = new TreeMap<>();
    private long lastLookNanos = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(SAMPLE_MILLIS);
    private long blindMillis;

    ShardWatch(Keyspace keyspace, List<TableName> tables, Duration stallTimeout) {
        this.tables = tables;
        this.keyspace = keyspace;
        this.stallTimeout = stallTimeout;
    }

    /** Refuses a position from which some serving shard cannot go on. vtgate would only look for another tablet. */
    static void requireReadable(Keyspace keyspace, VitessPosition position) {
        for (Keyspace.Shard shard : keyspace.shards()) {
            if (position.byShard().containsKey(shard.name())) {
                BinlogRetention binlog = new BinlogRetention(shard.session());
                if (shard.session()
                        .call(
                                "inspect the shard " + shard.name(),
                                () -> binlog.hasPurgedBeyond(position.on(shard.name())))) {
                    throw VitessPosition.lost(
                            keyspace.endpoint(),
                            "the shard %s has purged transactions that were not read yet".formatted(shard.name()));
                }
            }
        }
    }

    /** Returns the source's time up to which every shard has been read; zero if that is not known yet. */
    long currentAsOfMillis() {
        return byShard.values().stream()
                .mapToLong(progress -> progress.currentAsOfMillis)
                .min()
                .orElse(0);
    }

    void advanced(String shard, GtidSet gtids, long commitMillis) {
        Progress progress = byShard.computeIfAbsent(shard, unknown -> new Progress());
        progress.quietMillis = 0;
        progress.currentAsOfMillis = Math.max(progress.currentAsOfMillis, commitMillis);
        settle(progress, gtids);
    }

    /** Returns whether it has looked, which it does twice a second. */
    boolean look(VitessPosition position, Set<String> streamed) {
        if (System.nanoTime() - lastLookNanos < TimeUnit.MILLISECONDS.toNanos(SAMPLE_MILLIS)) {
            return false;
        }
        try {
            sample(position, streamed);
            blindMillis = 0;
        } catch (PenstockException e) {
            // A shard answers no query during a reshard or a change of its primary, while its stream may be well.
            if (!e.code().retryable() || (blindMillis += SAMPLE_MILLIS) >= SUSPICIOUS_MILLIS) {
                throw e;
            }
            keyspace.forgetSessions();
        }
        byShard.forEach((shard, progress) -> requireMoving(shard, progress, position));
        lastLookNanos = System.nanoTime();
        return true;
    }

    private void sample(VitessPosition position, Set<String> streamed) {
        Session any = keyspace.sessions().get(0);
        long millis = any.call("read the time", () -> MysqlCatalog.clock(any)).toEpochMilli();
        VitessPosition now = keyspace.visible();
        MovedTables.requireNone(keyspace.sessions(), tables);
        byShard.keySet()
                .removeIf(shard -> !streamed.contains(shard) && !now.byShard().containsKey(shard));
        now.byShard().forEach((shard, gtids) -> {
            Progress progress = byShard.computeIfAbsent(shard, unknown -> new Progress());
            progress.goal = Objects.requireNonNullElse(progress.goal, new Goal(gtids, millis));
            settle(progress, position.on(shard));
            // A reshard's new shards are silent until the old ones have been read to their end.
            progress.quietMillis =
                    progress.goal == null || !streamed.contains(shard) ? 0 : progress.quietMillis + SAMPLE_MILLIS;
        });
    }

    private static void settle(Progress progress, GtidSet read) {
        Goal goal = progress.goal;
        if (goal != null && read.contains(goal.gtids())) {
            progress.currentAsOfMillis = Math.max(progress.currentAsOfMillis, goal.sourceMillis());
            progress.goal = null;
        }
    }

    private void requireMoving(String shard, Progress progress, VitessPosition position) {
        boolean stalled = progress.quietMillis >= stallTimeout.toMillis();
        if (stalled || (progress.quietMillis > 0 && progress.quietMillis % SUSPICIOUS_MILLIS == 0)) {
            requireReadable(keyspace, position);
            LOG.warn(
                    "The shard {} has newer transactions, but has sent nothing for {} ms", shard, progress.quietMillis);
        }
        if (stalled) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot read the stream of %s: the shard %s has newer transactions, but has sent nothing for %s. Check its tablets and its throttler."
                            .formatted(keyspace.endpoint(), shard, Counts.of(stallTimeout.toSeconds(), "second")));
        }
    }
}
