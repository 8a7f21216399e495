package io.penstock.model.stream;

import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.scope.Scope;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a scope's sinks take up the log.
 *
 * @param afresh they take this position whatever they had, since every table is awaited
 * @param point what the stream is there
 * @param horizon that of the copies so far
 * @param seededAt null unless the scope's rows came from a backup that ends later than the position; nothing before that is delivered
 * @param head past all that an earlier run can have read; null if the source cannot say
 * @param fence what the fence found; null if the source could not reach the sinks, and has stamped all up to the head as replayed
 */
public record ScopeStart(
        String lineage,
        boolean afresh,
        Point point,
        String horizon,
        @Nullable String seededAt,
        @Nullable String head,
        SinkProgress.@Nullable Fence fence)
        implements Serializable {
    /**
     * A place between two transactions.
     *
     * @param notes the engine's
     * @param checked whether the log has just been opened here, which takes a look at the source's catalog
     * @param held whether the linked tables may lack changes here
     */
    public record Point(String position, String notes, Scope plans, boolean checked, boolean held)
            implements Serializable {
        /** Makes the point of a job's start, after which the linker says how things stand. */
        public Point(String position, String notes, Scope plans, boolean checked) {
            this(position, notes, plans, checked, !plans.families().isEmpty());
        }
    }

    public Scope plans() {
        return point.plans();
    }

    public String position() {
        return point.position();
    }

    /** Returns the start for sinks that are opened again later, at a point that they are known to have. */
    public ScopeStart at(Point other) {
        return new ScopeStart(lineage, false, other, horizon, seededAt, head, fence);
    }

    public ScopeStart fenced(SinkProgress.Fence found) {
        return new ScopeStart(lineage, afresh, point, horizon, seededAt, head, found);
    }
}
