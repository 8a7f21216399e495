package io.penstock.sources.postgres.log;

import io.penstock.sources.postgres.log.PgOutputDecoder.RelationColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * Tells which of today's columns a description in the log means, if it may be from before they were altered. The log gives names, which can have been any, in the
 * order of the columns' numbers, which never changes. So every way of matching the two is tried, and the description is read only if they all agree.
 */
final class OlderRelation {
    /** The name of a column that has been dropped. No column can have it. */
    static final String DROPPED = "";

    /** Whether a description must have a column. */
    enum Presence {
        ALWAYS,
        /** The column has been dropped since, or is generated. */
        PERHAPS,
        /** The column has been added since. A description that lacks it lacks all after it too. */
        UNLESS_LAST
    }

    /**
     * One of a relation's column numbers.
     *
     * @param name today's, or {@link #DROPPED}
     * @param isNameFixed whether its catalog row is as it was, so that it can have had no other name
     * @param length of its type, which only a rewrite can change
     */
    record Slot(String name, boolean isNameFixed, int length, Presence presence) {}

    /** The length of a type that has been dropped. */
    static final int ANY_LENGTH = 0;

    private OlderRelation() {}

    /** Returns today's name for each of the described columns; empty if there is none, or more than one. */
    static Optional<List<String>> namesOf(
            List<RelationColumn> described, List<Slot> slots, ToIntFunction<RelationColumn> lengths) {
        int count = described.size();
        // Whether the slots from one on can account for the described columns from one on.
        boolean[][] ends = new boolean[slots.size() + 1][count + 1];
        ends[slots.size()][count] = true;
        for (int slot = slots.size() - 1; slot >= 0; slot--) {
            for (int next = 0; next <= count; next++) {
                ends[slot][next] = (mayLack(slots.get(slot), next == count) && ends[slot + 1][next])
                        || (next < count
                                && ends[slot + 1][next + 1]
                                && fits(slots.get(slot), described.get(next), lengths));
            }
        }
        List<Set<String>> names = new ArrayList<>();
        described.forEach(column -> names.add(new HashSet<>()));
        Set<Integer> reached = ends[0][0] ? Set.of(0) : Set.of();
        for (int slot = 0; slot < slots.size(); slot++) {
            Set<Integer> further = new HashSet<>();
            for (int next : reached) {
                if (mayLack(slots.get(slot), next == count) && ends[slot + 1][next]) {
                    further.add(next);
                }
                if (next < count && ends[slot + 1][next + 1] && fits(slots.get(slot), described.get(next), lengths)) {
                    further.add(next + 1);
                    names.get(next).add(slots.get(slot).name());
                }
            }
            reached = further;
        }
        return names.stream().allMatch(each -> each.size() == 1)
                ? Optional.of(names.stream().map(each -> each.iterator().next()).toList())
                : Optional.empty();
    }

    private static boolean mayLack(Slot slot, boolean noneIsLeft) {
        return slot.presence() == Presence.PERHAPS || (slot.presence() == Presence.UNLESS_LAST && noneIsLeft);
    }

    private static boolean fits(Slot slot, RelationColumn column, ToIntFunction<RelationColumn> lengths) {
        int length = lengths.applyAsInt(column);
        return (!slot.isNameFixed() || slot.name().equals(column.name()))
                && (length == ANY_LENGTH || length == slot.length());
    }
}
