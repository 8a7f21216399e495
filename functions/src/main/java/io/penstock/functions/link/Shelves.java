package io.penstock.functions.link;

import io.penstock.functions.scope.Sweep;
import io.penstock.model.codec.Binary;
import io.penstock.model.time.Scheduler;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives out {@link Shelf shelves}, and sweeps those away that no family has any more. */
final class Shelves implements AutoCloseable {
    private static final Duration SLICE = Duration.ofMillis(20);

    /** A sweep reads every key, so it gets at most one part in this many of the time. */
    private static final int SHARE = 10;

    private final LinkStore store;
    private final Scheduler clock;
    // Shelves are numbered from one, since the linker's header is on shelf zero.
    private long last;
    private Set<Long> inUse = Set.of();
    // The shelves that may have keys.
    private final Set<Long> filled = new TreeSet<>();
    private Set<Long> swept = Set.of();
    private @Nullable Sweep sweep;
    private long dueNanos;

    Shelves(LinkStore store, Scheduler clock) {
        this.store = store;
        this.clock = clock;
        this.dueNanos = clock.nanos();
    }

    boolean wereEverUsed() {
        return last > 0;
    }

    Shelf next() {
        filled.add(++last);
        return new Shelf(last);
    }

    void keepOnly(List<Shelf> shelves) {
        inUse = shelves.stream().map(Shelf::number).collect(Collectors.toSet());
    }

    void sweepSome() {
        if (inUse.containsAll(filled) || !clock.hasPassed(dueNanos)) {
            return;
        }
        long startNanos = clock.nanos();
        if (sweep == null) {
            Set<Long> unused =
                    filled.stream().filter(shelf -> !inUse.contains(shelf)).collect(Collectors.toSet());
            swept = unused;
            sweep = store.sweep(unused);
        }
        boolean hasMore;
        do {
            hasMore = sweep.visitSome();
        } while (hasMore && !clock.hasPassed(startNanos + SLICE.toNanos()));
        if (!hasMore) {
            filled.removeAll(swept);
            close();
        }
        dueNanos = startNanos + (clock.nanos() - startNanos) * SHARE;
    }

    void write(DataOutput out) throws IOException {
        Binary.writeVarLong(last, out);
        Binary.writeList(filled, Binary::writeVarLong, out);
    }

    void read(DataInput in) throws IOException {
        last = Binary.readVarLong(in);
        filled.addAll(Binary.readList(Binary::readVarLong, in));
    }

    @Override
    public void close() {
        if (sweep != null) {
            sweep.close();
            sweep = null;
        }
    }
}
