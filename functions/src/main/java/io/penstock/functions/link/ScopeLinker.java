package io.penstock.functions.link;

import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Linking.Step;
import io.penstock.model.table.Family;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One scope's families, and what its sinks are told of them. A transaction that needs no query is released within itself. After any other the scope is <i>held</i>:
 * its linked tables stand still until every known row is current and none is missing, and then get all that they lack at once. What is too large for that goes in
 * parts, at moments when every known row is current, so that no version is ever stored that was not in the scope.
 */
final class ScopeLinker {
    private static final Logger LOG = LoggerFactory.getLogger(ScopeLinker.class);

    /** How long queries may fail for DDL that the log has yet to tell of, once it has come to where they were made. */
    private static final Duration DDL_PATIENCE = Duration.ofSeconds(30);

    private static final Duration DDL_PAUSE = Duration.ofMillis(200);

    /** A table, and its family. */
    record Member(FamilyState family, LinkedTable table) {}

    private final int index;
    private final Linker.Shared shared;
    private final Consumer<Element> out;
    private final Map<String, FamilyState> families = new TreeMap<>();
    private final Map<Long, Member> members = new HashMap<>();
    // A sink skips what comes before its position.
    private final List<Position> sinksAhead = new ArrayList<>();
    private long lastRelease;
    private boolean held;
    // Whether it has rows from a snapshot whose horizon the log has yet to pass.
    private boolean readAhead;
    // Whether readers already see only a part of what the tables lack.
    private boolean inParts;
    // Whether a family has yet to be given whole for the first time.
    private boolean copying;
    // When a query first met DDL since the last new plans; null if none has.
    private @Nullable Long alteredNanos;

    ScopeLinker(int index, Linker.Shared shared, Consumer<Element> out) {
        this.index = index;
        this.shared = shared;
        this.out = out;
    }

    int index() {
        return index;
    }

    boolean isHeld() {
        return held;
    }

    boolean hasReadAhead() {
        return readAhead;
    }

    long lastRelease() {
        return lastRelease;
    }

    Collection<FamilyState> families() {
        return families.values();
    }

    @Nullable
    Member memberOf(long table) {
        return members.get(table);
    }

    /** Takes up the families that are new in these plans, and lets go of those that they lack. */
    void follow(Scope plans, Supplier<Shelf> shelves) {
        Map<String, FamilyState> earlier = new HashMap<>(families);
        alteredNanos = null;
        families.clear();
        members.clear();
        for (Family family : plans.families()) {
            FamilyState state = earlier.get(FamilyState.nameOf(family, plans));
            if (state == null) {
                state = new FamilyState(family, plans, shelves.get(), shared);
                inParts = true;
                copying = true;
                hold();
            }
            families.put(FamilyState.nameOf(family, plans), state);
            for (LinkedTable table : state.rows.tables) {
                table.follow(plans.table(table.plan().id()));
                members.put(table.plan().id(), new Member(state, table));
            }
        }
    }

    /** This is called at a start. It numbers its releases above any that an earlier run can have made, even where the sinks could not be asked. */
    void resume(List<Position> sinks, long highestStored) {
        sinksAhead.clear();
        sinksAhead.addAll(sinks);
        lastRelease =
                Math.max(Math.max(lastRelease, highestStored), shared.clock().epochMillis() * 1000);
        held = false;
        if (!families.isEmpty()) {
            hold();
        }
    }

    void hold() {
        if (!held) {
            held = true;
            say(Step.HOLD, 0);
        }
    }

    void notePassedHorizon() {
        readAhead = false;
    }

    /** This is called before the commit of a transaction that has changed one of the scope's tables. */
    void commit(long endNanos) {
        if (!held && step(endNanos) && isComplete()) {
            if (owed() > 0) {
                release(Long.MAX_VALUE);
            }
        } else {
            hold();
        }
    }

    /** Works between transactions, while the scope is held. Returns whether it has stopped only for lack of time. */
    boolean work(Position position, Snapshots snapshots, boolean mayBegin, long endNanos) {
        sinksAhead.removeIf(position::contains);
        while (held) {
            if (!step(endNanos)) {
                return true;
            } else if (!releaseSome() && !read(position, snapshots, mayBegin)) {
                return false;
            } else if (shared.clock().hasPassed(endNanos)) {
                return held;
            }
        }
        return false;
    }

    void write(DataOutput to) throws IOException {
        Binary.writeVarLong(lastRelease, to);
        to.writeBoolean(readAhead);
        to.writeBoolean(inParts);
        to.writeBoolean(copying);
        Binary.writeMap(
                families,
                Binary::writeText,
                (family, stream) -> {
                    Binary.writeVarLong(family.shelf.number(), stream);
                    Binary.writeBytes(Binary.toBytes(family, FamilyState::write), stream);
                },
                to);
    }

    /** Reads into a linker that is new. It keeps the families that the plans still have, and returns itself. */
    ScopeLinker read(DataInput in, Scope plans) throws IOException {
        lastRelease = Binary.readVarLong(in);
        readAhead = in.readBoolean();
        inParts = in.readBoolean();
        copying = in.readBoolean();
        Map<String, Map.Entry<Long, byte[]>> stored = Binary.readMap(
                Binary::readText, from -> Map.entry(Binary.readVarLong(from), Binary.readBytes(from)), in);
        for (Family family : plans.families()) {
            Map.Entry<Long, byte[]> own = stored.get(FamilyState.nameOf(family, plans));
            if (own != null) {
                families.put(
                        FamilyState.nameOf(family, plans),
                        Binary.fromBytes(
                                own.getValue(), new FamilyState(family, plans, new Shelf(own.getKey()), shared)::read));
            }
        }
        return this;
    }

    /** Returns false if the time has run out first. */
    private boolean step(long endNanos) {
        for (FamilyState family : families.values()) {
            while (family.agenda.hasSteps()) {
                family.rows.step();
                if (shared.clock().hasPassed(endNanos) && family.agenda.hasSteps()) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean releaseSome() {
        if (readAhead || !sinksAhead.isEmpty() || !families.values().stream().allMatch(FamilyState::isSound)) {
            return false;
        }
        Limits limits = shared.limits();
        long owed = owed();
        if (isComplete() && owed <= (inParts ? limits.readRows() : limits.wholeRelease())) {
            release(owed);
            held = false;
            inParts = false;
            copying = false;
            say(Step.SETTLE, lastRelease);
            return true;
        } else if (owed >= (inParts ? limits.readRows() : limits.wholeRelease())) {
            release(limits.readRows());
            inParts = true;
            say(Step.PAUSE, lastRelease);
            return true;
        }
        return false;
    }

    private void release(long most) {
        say(copying ? Step.RELEASE_COPY : Step.RELEASE, ++lastRelease);
        long left = most;
        for (FamilyState family : families.values()) {
            left -= family.release(index, left, out::accept);
        }
    }

    private boolean read(Position position, Snapshots snapshots, boolean mayBegin) {
        FamilyState next = families.values().stream()
                .filter(family -> !family.searches.isDone())
                .max(Comparator.comparing(family -> family.searches.mayCorrect()))
                .orElse(null);
        // A limit must not hold up what keeps the rows that are known from being released.
        boolean isPaced = next != null && inParts && !next.searches.mayCorrect();
        RowSearch.Snapshot snapshot =
                next == null || (isPaced && !snapshots.isPaidFor()) ? null : snapshots.get(position, mayBegin);
        if (next == null || snapshot == null) {
            return false;
        }
        readAhead = snapshots.horizon() != null;
        try {
            long before = next.intake.foundRows();
            shared.meter().accept(() -> next.searches.readNext(snapshot));
            snapshots.pay(isPaced ? next.intake.foundRows() - before : 0);
        } catch (RowSearch.Stale e) {
            LOG.debug("A table has been rebuilt since the snapshot", e);
            snapshots.end();
            return false;
        } catch (PenstockException e) {
            awaitLog(e);
            snapshots.giveUpFor(DDL_PAUSE);
            return false;
        }
        return true;
    }

    /** A query that is ahead of the log can meet DDL. The log then brings other plans; and if it does not, a restart has the table planned anew. */
    private void awaitLog(PenstockException failure) {
        PenstockException.Outdated outdated = failure.outdated();
        if (outdated == null) {
            throw failure;
        } else if (alteredNanos == null) {
            alteredNanos = shared.clock().nanos();
        } else if (shared.clock().hasPassed(alteredNanos + DDL_PATIENCE.toNanos())) {
            throw new PenstockException(
                    ErrorCode.UNREACHABLE,
                    "Cannot read the related rows of %s: the table has just been altered. Run again."
                            .formatted(outdated.table()),
                    failure);
        }
    }

    private boolean isComplete() {
        for (FamilyState family : families.values()) {
            if (!family.isComplete()) {
                return false;
            }
        }
        return true;
    }

    private long owed() {
        long owed = 0;
        for (FamilyState family : families.values()) {
            owed += family.agenda.owed.size();
        }
        return owed;
    }

    private void say(Step step, long number) {
        out.accept(new Element.Linking(index, step, number));
    }
}
