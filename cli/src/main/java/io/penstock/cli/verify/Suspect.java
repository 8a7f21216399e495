package io.penstock.cli.verify;

import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What has been seen of a key that differed once. It is cleared when the target shows a whole version that the source has just
 * shown. It is a difference when some column, or the row's presence, stays different while neither side ever changes it.
 */
final class Suspect {
    /** In a quiet round the job writes nothing at all, so nothing is in flight. One more covers a TRUNCATE, which is not counted. */
    private static final int QUIET_ROUNDS = 2;

    /** A value that flips to and fro would have to be caught on the same side in every round, on both servers. */
    private static final int BUSY_ROUNDS = 24;

    private final RowKey key;
    private final int presence;
    private final Set<Optional<Row>> versions = new HashSet<>();
    private final BitSet standing = new BitSet();
    private @Nullable Row atSource;
    private @Nullable Row atTarget;
    private boolean changing;
    private int rounds;
    private int quietRounds;

    Suspect(RowKey key, int columns) {
        this.key = key;
        this.presence = columns;
    }

    RowKey key() {
        return key;
    }

    @Nullable
    Row last(TablePair.Side side) {
        return side == TablePair.Side.SOURCE ? atSource : atTarget;
    }

    /** Returns whether the source is worth looking at again and again. */
    boolean isChanging() {
        return changing;
    }

    void beginRound() {
        versions.clear();
    }

    /** Null says that there is no such row. */
    void sawAtSource(@Nullable Row row, int maxVersions) {
        changing |= rounds > 0 && !Objects.equals(atSource, row);
        standing.andNot(differences(atSource, row));
        atSource = row;
        if (versions.size() < maxVersions) {
            versions.add(Optional.ofNullable(row));
        }
    }

    /** Ends a round, in which the target has passed the first look at the source. Returns whether that clears the key. */
    boolean sawAtTarget(@Nullable Row row, boolean quiet) {
        standing.andNot(differences(atTarget, row));
        atTarget = row;
        if (standing.isEmpty()) {
            standing.or(differences(atSource, atTarget));
            rounds = 0;
            quietRounds = 0;
        }
        rounds++;
        quietRounds += quiet ? 1 : 0;
        return versions.contains(Optional.ofNullable(row));
    }

    boolean isDifference() {
        return !standing.isEmpty() && (quietRounds >= QUIET_ROUNDS || rounds >= BUSY_ROUNDS);
    }

    Difference.Kind kind() {
        if (!isDifference()) {
            return Difference.Kind.UNSETTLED;
        }
        return atTarget == null
                ? Difference.Kind.MISSING
                : atSource == null ? Difference.Kind.EXTRA : Difference.Kind.DIFFERENT;
    }

    Difference describe(TablePlan table, boolean repaired) {
        List<String> columns = kind() == Difference.Kind.DIFFERENT
                ? standing.stream().mapToObj(table.output().columnNames()::get).toList()
                : List.of();
        return new Difference(kind(), RowNames.ofStored(table, key).replace("\0", "\\0"), columns, repaired);
    }

    private BitSet differences(@Nullable Row one, @Nullable Row other) {
        BitSet places = new BitSet();
        if (one != null && other != null) {
            IntStream.range(0, presence)
                    .filter(place -> one.isNull(place) != other.isNull(place)
                            || one.isAbsent(place) != other.isAbsent(place)
                            || !Arrays.equals(one.cell(place), other.cell(place)))
                    .forEach(places::set);
        } else if (one != null || other != null) {
            places.set(0, presence + 1);
        }
        return places;
    }
}
