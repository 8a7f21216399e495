package io.penstock.sources.metrics;

import java.util.stream.Collectors;
import java.util.concurrent.ConcurrentHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.apache.flink.metrics.SimpleCounter;
import java.util.concurrent.atomic.AtomicLong;
/** Counts rows, in all and by table. One thread counts, and any may read. */
public final class RowsByTable extends SimpleCounter {
    private final Map<Long, AtomicLong> counts = new ConcurrentHashMap<>();
    // Rows come in long runs of one table, which this spares a lookup each.
    private long lastTable;
    private @Nullable AtomicLong lastCount;

    public void count(long table) {
        if (lastCount == null || table != lastTable) {
            lastTable = table;
            lastCount = counts.computeIfAbsent(table, absent -> new AtomicLong());
        }
        lastCount.setRelease(lastCount.getPlain() + 1);
        inc();
    }

    /** Returns the counts by the tables' ids. */
    public Map<Long, Long> byTable() {
        return counts.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().get()));
    }
}
