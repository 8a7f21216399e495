package io.penstock.sources.log.resume;

import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import io.penstock.model.time.Task;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The repair marks of a target that was away when the log was opened. Until they have been read, any row may have been repaired. */
public final class LateRepairWatch implements RepairMarks.Watch {
    private final SinkProgress sinks;
    private final String lineage;
    private final Scheduler scheduler;
    private volatile @Nullable Task<RepairMarks.Watch> opening;

    public LateRepairWatch(SinkProgress sinks, String lineage, Scheduler scheduler) {
        this.sinks = sinks;
        this.lineage = lineage;
        this.scheduler = scheduler;
    }

    @Override
    public boolean covers(TablePlan table, RowKey key) {
        RepairMarks.Watch marks = marks();
        return marks == null || marks.covers(table, key);
    }

    @Override
    public boolean coversAny() {
        RepairMarks.Watch marks = marks();
        return marks == null || marks.coversAny();
    }

    @Override
    public synchronized void refresh() {
        RepairMarks.Watch marks = marks();
        Task<RepairMarks.Watch> last = opening;
        if (marks != null) {
            marks.refresh();
        } else if (last == null || last.isDone()) {
            opening = scheduler.start("penstock-repair-watch", () -> sinks.watchRepairs(lineage));
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(marks()).ifPresent(RepairMarks.Watch::close);
    }

    private RepairMarks.@Nullable Watch marks() {
        Task<RepairMarks.Watch> last = opening;
        return last != null && last.isDone() && !last.outcome().isCompletedExceptionally() ? last.result() : null;
    }
}
