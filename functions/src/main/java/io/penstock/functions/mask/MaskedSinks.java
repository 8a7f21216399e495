package io.penstock.functions.mask;

import io.penstock.model.access.Password;
import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The source's view of sinks that hold masked rows. It turns the source's keys into theirs, and back. */
public final class MaskedSinks implements SinkProgress {
    private static final long serialVersionUID = 1L;

    private final SinkProgress sinks;
    private final Password key;
    private transient @Nullable Masker masker;

    public MaskedSinks(SinkProgress sinks, Password key) {
        this.sinks = sinks;
        this.key = key;
    }

    @Override
    public synchronized RowKey storedKey(TablePlan table, RowKey atSource) {
        return table.hasMaskedKey() ? masker().key(table, atSource) : atSource;
    }

    @Override
    public synchronized Optional<RowKey> sourceKey(TablePlan table, RowKey stored) {
        return masker().reveal(table, stored);
    }

    @Override
    public boolean claim(String lineage) {
        return sinks.claim(lineage);
    }

    @Override
    public void join(String lineage) {
        sinks.join(lineage);
    }

    @Override
    public Fence fence(String lineage) {
        return sinks.fence(lineage);
    }

    @Override
    public List<String> positions(String lineage) {
        return sinks.positions(lineage);
    }

    @Override
    public RepairMarks.Watch watchRepairs(String lineage) {
        return sinks.watchRepairs(lineage);
    }

    @Override
    public boolean showsEveryChange() {
        return sinks.showsEveryChange();
    }

    @Override
    public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        return sinks.readMoved(lineage, afterRelease, checkpoint, keys);
    }

    @Override
    public void doubts(String lineage, Consumer<RowKey> keys) {
        sinks.doubts(lineage, keys);
    }

    @Override
    public Optional<Position> retainFrom(Position checkpointed) {
        return sinks.retainFrom(checkpointed);
    }

    private Masker masker() {
        if (masker == null) {
            masker = new Masker(key);
        }
        return masker;
    }
}
