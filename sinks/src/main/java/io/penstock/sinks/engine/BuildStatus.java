package io.penstock.sinks.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the tables that Penstock created are with their indexes and constraints.
 *
 * @param pending what is still to be built, in order, as in "the index by_date of orders"
 * @param obstacle why the first of those is being tried again
 * @param leftOut what will never be built, each with its reason
 */
public record BuildStatus(List<String> pending, @Nullable String obstacle, List<String> leftOut) {
    public static final BuildStatus NOTHING = new BuildStatus(List.of(), null, List.of());

    public boolean isDone() {
        return pending.isEmpty();
    }

    /** For people, unless it is done. */
    public String activity() {
        return "building " + pending.get(0)
                + (pending.size() > 1 ? ", and then %d more".formatted(pending.size() - 1) : "")
                + (obstacle == null ? "" : "; trying again, because " + obstacle);
    }

    /** As the plan words it. */
    public static String note(String leftOut) {
        return "Target: leave out " + leftOut;
    }

    public List<String> notes() {
        return leftOut.stream().map(BuildStatus::note).toList();
    }
}
