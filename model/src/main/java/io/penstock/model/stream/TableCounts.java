package io.penstock.model.stream;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A count for each table, which one thread keeps and any may read. As the value of a gauge it is their sum, so a cluster's reporters get
 * one number however many tables there are, while the status page gets each.
 */
public final class TableCounts extends Number {
    /** The names of the gauges that have such a value. */
    public static final String COPIED = "tableRowsCopied";

    public static final String LINKED = "tableRowsLinked";
    public static final String LEFT = "tablesLeft";

    private static final long serialVersionUID = 1L;

    private final Map<Long, AtomicLong> counts = new ConcurrentHashMap<>();
    // Rows come in long runs of one table, and this spares each a lookup.
    private long lastTable;
    private @Nullable AtomicLong lastCount;

    public void count(long table) {
        if (lastCount == null || table != lastTable) {
            lastTable = table;
            lastCount = counts.computeIfAbsent(table, absent -> new AtomicLong());
        }
        lastCount.setRelease(lastCount.getPlain() + 1);
    }

    public void forget(long table) {
        counts.remove(table);
        lastCount = null;
    }

    /** Returns the counts by the tables' ids. */
    public Map<Long, Long> byTable() {
        return counts.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().get()));
    }

    @Override
    public long longValue() {
        return counts.values().stream().mapToLong(AtomicLong::get).sum();
    }

    @Override
    public int intValue() {
        return (int) longValue();
    }

    @Override
    public float floatValue() {
        return (float) longValue();
    }

    @Override
    public double doubleValue() {
        return (double) longValue();
    }

    @Override
    public String toString() {
        return Long.toString(longValue());
    }
}
