package io.penstock.sinks.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the target is with the indexes, constraints and other parts of its source's structure.
 *
 * @param pending what is still to be built, in order, as in "the index by_date of orders"
 * @param obstacle why the first of those is being tried again
 * @param leftOut what will never be built, each with its reason
 */
public record BuildStatus(List<String> pending, @Nullable String obstacle, List<String> leftOut) {
    public static final BuildStatus NOTHING = new BuildStatus(List.of(), null, List.of());

    /** This prefix comes before what is to be dropped, and not built. */
    public static final String REMOVAL = "the removal of ";

    public boolean isDone() {
        return pending.isEmpty();
    }

    /** Words the work in progress for people. Something must be pending. */
    public String activity() {
        String first = pending.get(0);
        return (first.startsWith(REMOVAL) ? "dropping " + first.substring(REMOVAL.length()) : "building " + first)
                + (pending.size() > 1 ? ", and then %d more".formatted(pending.size() - 1) : "")
                + (obstacle == null ? "" : "; trying again, because " + obstacle);
    }

    /** Words, for people, something that was pending when the pipeline was removed. */
    public static String abandoned(String pending) {
        return "Did not get to %s."
                .formatted(
                        pending.startsWith(REMOVAL)
                                ? "drop " + pending.substring(REMOVAL.length())
                                : "build " + pending);
    }

    /** Words something that is left out as a note of the plan. */
    public static String note(String leftOut) {
        return "Target: leave out " + leftOut;
    }

    public List<String> notes() {
        return leftOut.stream().map(BuildStatus::note).toList();
    }
}
