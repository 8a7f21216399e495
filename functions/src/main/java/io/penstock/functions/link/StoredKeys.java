package io.penstock.functions.link;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.functions.scope.Sweep;
import io.penstock.model.row.RowKey;
import io.penstock.model.time.Scheduler;
import java.time.Duration;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the keys that the state may have. Most changes are of rows outside the scope, and this spares them their reads. It is not stored: each start
 * fills it again, in slices, and until then it rules nothing out.
 */
final class StoredKeys implements AutoCloseable {

    private static final Duration SLICE = Duration.ofMillis(50);

    private final KeyedStore store;
    private final int shift;
    private final BitSet bits = new BitSet();
    private @Nullable Sweep filling;
    private boolean isFilled;

    /** The filter takes about a sixteenth as much of the heap as the cache. */
    StoredKeys(KeyedStore store, long cacheBytes) {
        this.shift = Integer.numberOfLeadingZeros(Math.toIntExact(Math.max(cacheBytes, Long.SIZE) / 2)) + 1;
        this.store = store;
    }

    void add(RowKey key) {
        bits.set(placeOf(key, 0x9E37_79B9));
        bits.set(placeOf(key, 0x85EB_CA6B));
    }

    boolean mayHave(RowKey key) {
        return !isFilled || (bits.get(placeOf(key, 0x9E37_79B9)) && bits.get(placeOf(key, 0x85EB_CA6B)));
    }

    void fillSome(Scheduler clock) {
        for (long endNanos = clock.nanosAfter(SLICE); !isFilled && !clock.hasPassed(endNanos); ) {
            filling = filling != null ? filling : new Sweep(store, this::add);
            if (!filling.visitSome()) {
                isFilled = true;
                close();
            }
        }
    }

    @Override
    public void close() {
        if (filling != null) {
            filling.close();
            filling = null;
        }
    }

    private int placeOf(RowKey key, int factor) {
        return (key.hashCode() * factor) >>> shift;
    }
}
