package io.penstock.sinks.sql.structure;

import io.penstock.model.structure.Feature;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One feature of the source's, with the steps that give it to the target.
 *
 * @param feature in the target's dialect
 * @param entry as the ledger has it while nothing is done. Its kind is {@link Kind#LEFT_OUT} if the target is not to have it
 * @param notes of what the target does not get of it
 */
record Job(Feature feature, Entry entry, List<BuildStep> steps, List<BuildStep> notes) {
    /** The id of the feature that gives the key's index its name and form. */
    static final String KEY = "the key";

    /** The kinds are built in this order. Any other comes last. A counter needs its column's NOT NULL, and a foreign key its indexes. */
    private static final List<Set<Kind>> ORDER = List.of(
            Set.of(Kind.KEY, Kind.GENERATION),
            Set.of(Kind.INDEX, Kind.UNIQUE_INDEX),
            Set.of(Kind.NOT_NULL),
            Set.of(Kind.DEFAULT),
            Set.of(Kind.CHECK),
            Set.of(Kind.FOREIGN_KEY));

    static int rankOf(Kind kind) {
        int rank = 0;
        while (rank < ORDER.size() && !ORDER.get(rank).contains(kind)) {
            rank++;
        }
        return rank;
    }

    FeatureKey key() {
        return entry.key();
    }

    Kind kind() {
        return entry.kind();
    }

    boolean isWanted() {
        return kind() != Kind.LEFT_OUT;
    }

    /** Returns the step that makes the very thing. A key that is as it should be has none. */
    Optional<BuildStep> main() {
        return steps.stream().filter(step -> step.kind().isMain()).findFirst();
    }

    Optional<Feature.Statements> statements() {
        return main().map(BuildStep::statements);
    }

    Feature.Timing timing() {
        return main().map(BuildStep::timing).orElse(Feature.Timing.ONCE_LIVE);
    }

    /** Returns whether a table that is created gets it while it is empty. */
    boolean isEarly() {
        return timing() != Feature.Timing.ONCE_LIVE;
    }

    /** Returns whether rows may rely on it, as on a new partition, so that it cannot wait until they are live. */
    boolean isUrgent() {
        return isEarly() && (kind() == Kind.OBJECT || kind() == Kind.PARTITION || kind() == Kind.PARTITION_ROOM);
    }

    /** Returns whether that entry is of this very definition, under any name. */
    boolean isDefinedAs(Entry other) {
        return other.kind() == kind() && other.definition().equals(entry.definition());
    }

    /** Returns whether the feature with that key must be built first. */
    boolean dependsOn(Entry other) {
        return dependsOn(entry, other);
    }

    static boolean dependsOn(Entry one, Entry other) {
        return one.uses().dependsOn().contains(other.key().feature())
                && (other.kind().isWorded()
                        || other.key().source().equals(one.key().source()));
    }
}
