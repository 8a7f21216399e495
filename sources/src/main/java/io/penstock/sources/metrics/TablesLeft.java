package io.penstock.sources.metrics;

import java.util.Collection;
import java.util.Set;
import org.apache.flink.metrics.Gauge;
/** The tables that the first copy has yet to hand out to their end. */
public final class TablesLeft implements Gauge<Integer> {
    private volatile Set<Long> ids = Set.of();

    /** Tables only ever leave, so the same number means the same tables. */
    public void update(Collection<Long> now) {
        if (now.size() != ids.size()) {
            ids = Set.copyOf(now);
        }
    }

    public Set<Long> ids() {
        return ids;
    }

    @Override
    public Integer getValue() {
        return ids.size();
    }
}
