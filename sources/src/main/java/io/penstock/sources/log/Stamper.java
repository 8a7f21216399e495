package io.penstock.sources.log;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.RepairMarks;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Stamp;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.state.ScopeState;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says where each of one scope's changes stands. It is used on the task's thread. */
final class Stamper {
    private final Position.Format positions;
    private final List<Position> sinks;
    private final Predicate<RowKey> backedUp;
    private final RepairMarks.Watch repairs;
    private final BiFunction<TablePlan, RowKey, RowKey> storedKeys;

    private @Nullable ScopeState state;
    private @Nullable Position horizon;
    private @Nullable Position seededAt;

    // These fields hold for the whole of the last transaction that was asked about.
    private @Nullable Transaction transaction;
    private boolean seeded;
    private boolean replayed;

    private boolean behindHorizon;

    /** A transaction that one of the sinks' positions contains is replayed. The backup and the repairs know a row by its stored key. */
    Stamper(
            Position.Format positions,
            List<Position> sinks,
            Predicate<RowKey> backedUp,
            RepairMarks.Watch repairs,
            BiFunction<TablePlan, RowKey, RowKey> storedKeys) {
        this.storedKeys = storedKeys;
        this.positions = positions;
        this.sinks = sinks;
        this.backedUp = backedUp;
        this.repairs = repairs;
    }

    /** This comes before the questions about a transaction, and costs little if it is the same as the last. */
    Stamper at(Transaction now, ScopeState scope) {
        follow(scope);
        if (!now.equals(transaction)) {
            transaction = now;
            seeded = seededAt != null && seededAt.contains(now);
            replayed = anyContains(sinks, now);

            behindHorizon = requireNonNull(horizon).contains(now);
        }
        return this;
    }

    /** Returns whether the scope's rows came from a backup that already has the transaction, so that none of it is for the scope. */
    boolean isSeeded() {
        return seeded;
    }

    boolean isReplayed() {
        return replayed;
    }

    /** Returns whether no transaction after the position is seeded or replayed, and the keyed state knows of every row that the target may hold. */
    boolean isSettledAt(Position position, ScopeState scope, Scope plans) {
        follow(scope);
        return sinks.stream().allMatch(position::contains)
                && (seededAt == null || position.contains(seededAt))
                && (!scope.copyWasUndone() || (plans.isWhole() && position.contains(requireNonNull(horizon))))
                && !repairs.coversAny();
    }

    /** Returns whether the target may hold the row although the keyed state has never heard of it. */
    boolean mayHoldUnknown(Scope plans, RowKey key) {
        return (requireNonNull(state).copyWasUndone() && (behindHorizon || plans.isCopying(key.table())))
                || isRepaired(plans.table(key.table()), key);
    }

    Stamp stamp(Element.Change change, Scope plans, TablePlan table, int generation) {

        boolean copying = !plans.isWhole() && plans.isCopying(table.id());
        // The scope function reads a named key back whenever two rows could share it.
        boolean mayReadBack = change.mayNeedReadBack() || table.tracking() == Tracking.NAMED_KEY;
        return new Stamp(
                generation,
                replayed,
                replayed && backedUp.test(storedKeys.apply(table, change.key())),
                behindHorizon || copying,
                copying,
                isRepaired(table, change.key()),
                mayReadBack ? transaction : null);
    }

    private boolean isRepaired(TablePlan table, RowKey key) {
        return repairs.coversAny() && repairs.covers(table, storedKeys.apply(table, key));
    }

    private void follow(ScopeState scope) {
        if (!scope.equals(state)) {
            horizon = positions.parse(requireNonNull(scope.horizon()));
            seededAt =
                    Optional.ofNullable(scope.seededAt()).map(positions::parse).orElse(null);
            transaction = null;
        }
        state = scope;
    }

    private static boolean anyContains(List<Position> stored, Transaction transaction) {
        for (Position position : stored) {
            if (position.contains(transaction)) {
                return true;
            }
        }
        return false;
    }
}
