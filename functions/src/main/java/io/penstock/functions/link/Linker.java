package io.penstock.functions.link;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.scope.KeyedStore;
import io.penstock.model.codec.Binary;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeId;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Scheduler;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns the changes of linked tables into writes, in one subtask and in the log's order. Every other element passes through. Its queries and its longer work are
 * done between transactions, in slices, so the log and the checkpoints go on however many rows enter.
 */
public final class Linker implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final RowKey HEADER = new RowKey(0, new byte[0]);
    private static final Duration REPAIR_RETRY = Duration.ofSeconds(5);

    /** What the linker needs of the operator around it. */
    public interface Context {
        KeyedStore store();

        RowSearch openSearch();

        void emit(Element element);

        /** Runs a query, so that it can be counted and timed. */
        void measure(Runnable query);
    }

    /**
     * What it is run for.
     *
     * @param sinks one for each scope. A changelog has none: it goes back with the checkpoint, and knows only whole rows
     */
    public record Config(List<ScopeId> scopes, List<SinkProgress> sinks, Position.Format positions, Limits limits)
            implements Serializable {}

    /** What all families use. */
    record Shared(
            LinkStore store,
            Strays strays,
            Limits limits,
            boolean takesPatches,
            Scheduler clock,
            Consumer<Runnable> meter) {}

    private final Config config;
    private final Context context;
    private final Scheduler clock;
    private final Shared shared;
    private final Snapshots snapshots;
    private final Shelves shelves;
    private final StoredKeys storedKeys;
    private final List<ScopeLinker> scopes = new ArrayList<>();
    // By their keys, the scopes as the checkpoint has them, until the log begins.
    private final Map<String, byte[]> restored = new HashMap<>();
    private final BitSet resumed = new BitSet();
    private final Set<ScopeLinker> held = new LinkedHashSet<>();
    private final Set<ScopeLinker> changed = new LinkedHashSet<>();
    private final Set<Integer> repaired = new TreeSet<>();
    private final NavigableMap<Long, long[]> releasesByCheckpoint = new TreeMap<>();
    private long @Nullable [] covered;
    private String lineage = "";
    // The position is kept up to date only once some scope has had a family.
    private @Nullable Position position;
    private boolean isActive;
    private @Nullable Transaction open;
    private boolean inChunk;
    private boolean logIsBusy;
    private long dueNanos;
    private long repairNanos;

    public Linker(Config config, Context context, Scheduler clock) throws IOException {
        Limits limits = config.limits();
        this.config = config;
        this.context = context;
        this.clock = clock;
        this.storedKeys = new StoredKeys(context.store(), limits.cacheBytes());
        this.shared = new Shared(
                new LinkStore(context.store(), storedKeys, limits.cacheBytes()),
                new Strays(),
                limits,
                !config.sinks().isEmpty(),
                clock,
                context::measure);
        this.snapshots = new Snapshots(context::openSearch, config.positions(), limits.rowsPerSecond(), clock);
        this.shelves = new Shelves(shared.store(), clock);
        this.dueNanos = clock.nanos();
        this.repairNanos = clock.nanos();
        config.scopes().forEach(id -> scopes.add(new ScopeLinker(scopes.size(), shared, this::emit)));
        byte[] header = context.store().get(HEADER);
        storedKeys.fillSome(clock);
        if (header != null) {
            read(new DataInputStream(new ByteArrayInputStream(header)));
        }
    }

    public void accept(Element element) throws IOException {
        switch (element.kind()) {
            case BEGIN -> begin((Element.Begin) element);
            case LINKED_CHANGE -> change((Element.LinkedChange) element);
            case TRUNCATE -> truncate((Element.Truncate) element);
            case COMMIT -> commit((Element.Commit) element);
            case SCHEMA -> {
                follow(element.scope(), ((Element.Schema) element).plans());
                context.emit(element);
            }
            case COPY_START -> startCopies((Element.CopyStart) element);
            case RESUME -> resume((Element.Resume) element);
            case LINKING -> repaired.add(element.scope());
            case COPIED, CHUNK_END -> {
                inChunk = element instanceof Element.Copied && element.sequence() != Element.UNORDERED;
                context.emit(element);
            }
            case MARKER -> {
                if (!held.isEmpty() && isBetweenTransactions() && clock.hasPassed(dueNanos)) {
                    work(true);
                }
                context.emit(element);
            }
            case WRITE, HORIZON, NOTE, STRUCTURE -> context.emit(element);
            case CHANGE, DEPARTURE, ARCHIVED_KEY, ADVANCE -> throw element.misplaced();
        }
    }

    /** Returns whether {@link #tick} should be called again at once, and not only in a while. */
    public boolean holdsAny() {
        return !held.isEmpty();
    }

    /** Goes on with whatever needs no element. */
    public void tick() {
        storedKeys.fillSome(clock);
        boolean wasBusy = logIsBusy;
        logIsBusy = false;
        if (hasBegun() && isBetweenTransactions()) {
            tellCovered();
            readRepairs();
            if (!held.isEmpty() && (!wasBusy || clock.hasPassed(dueNanos))) {
                work(true);
            }
            snapshots.tidy();
            shelves.sweepSome();
        }
    }

    /** This is called before a barrier. */
    public void checkpoint(long id) throws IOException {
        if (!hasBegun() || !shelves.wereEverUsed()) {
            return;
        }
        // A server that takes over from another must have all that these queries saw, and the sinks' horizons are
        // checked for that.
        Optional.ofNullable(snapshots.horizon())
                .ifPresent(horizon -> held.stream()
                        .filter(ScopeLinker::hasReadAhead)
                        .forEach(scope -> context.emit(
                                new Element.Horizon(Element.UNORDERED, scope.index(), horizon.text(), 0))));
        shared.store().flush();
        context.store().put(HEADER, Binary.toBytes(this, Linker::write));
        releasesByCheckpoint.put(
                id, scopes.stream().mapToLong(ScopeLinker::lastRelease).toArray());
    }

    public void checkpointed(long id) {
        NavigableMap<Long, long[]> completed = releasesByCheckpoint.headMap(id, true);
        covered = completed.containsKey(id) ? completed.get(id) : covered;
        completed.clear();
    }

    @Override
    public void close() {
        snapshots.close();
        shelves.close();
        storedKeys.close();
    }

    private void emit(Element element) {
        if (element instanceof Element.Linking linking && linking.step() == Element.Linking.Step.HOLD) {
            held.add(scopes.get(linking.scope()));
        }
        context.emit(element);
    }

    private void begin(Element.Begin begin) {
        Transaction next = begin.transaction();
        if (isActive && (pass(horizon -> horizon.endsBefore(next)) || snapshots.isEndedBy(next))) {
            work(false);
        }
        open = next;
        context.emit(begin);
    }

    private void change(Element.LinkedChange change) {
        ScopeLinker scope = scopes.get(change.scope());
        ScopeLinker.Member member = scope.memberOf(change.key().table());
        if (member != null) {
            changed.add(scope);
            member.family()
                    .intake
                    .change(
                            member.table(),
                            change,
                            !scope.isHeld() && member.family().isSound());
        }
    }

    private void truncate(Element.Truncate truncate) {
        ScopeLinker.Member member = scopes.get(truncate.scope()).memberOf(truncate.table());
        if (member == null) {
            context.emit(truncate);
        } else {
            changed.add(scopes.get(truncate.scope()));
            member.family().intake.truncate(member.table());
        }
    }

    private void commit(Element.Commit commit) {
        Transaction transaction = requireNonNull(open);
        if (!changed.isEmpty()) {
            snapshots.noteChanges(transaction);
            long endNanos = clock.nanosAfter(shared.limits().slice());
            changed.forEach(scope -> scope.commit(endNanos));
            changed.clear();
            shared.strays().nextTransaction();
        }
        open = null;
        context.emit(commit);
        if (isActive) {
            Position reached = requireNonNull(position).plus(transaction);
            position = reached;
            logIsBusy |= transaction.changes() > 0;
            if (pass(reached::contains)) {
                work(false);
            }
        }
    }

    private boolean pass(Predicate<Position> isPassed) {
        boolean passes = snapshots.passIf(isPassed);
        if (passes) {
            scopes.forEach(ScopeLinker::notePassedHorizon);
        }
        return passes;
    }

    /** The log then has as much time as the slice took. A scope that has run out of time goes last in the next. */
    private void work(boolean mayBegin) {
        long startNanos = clock.nanos();
        long endNanos = clock.nanosAfter(shared.limits().slice());
        for (ScopeLinker scope : List.copyOf(held)) {
            boolean isCutShort = scope.work(requireNonNull(position), snapshots, mayBegin, endNanos);
            held.remove(scope);
            if (scope.isHeld()) {
                held.add(scope);
            }
            if (isCutShort) {
                break;
            }
        }
        dueNanos = clock.nanos() + (clock.nanos() - startNanos);
    }

    private void startCopies(Element.CopyStart start) {
        if (start.tables().stream().anyMatch(TablePlan::isLinked)) {
            position = config.positions().parse(start.position());
            snapshots.close();
            snapshots.noteNewTables(position);
        }
        follow(start.scope(), start.plans());
        context.emit(start);
    }

    private void follow(int scope, Scope plans) {
        scopes.get(scope).follow(plans, shelves::next);
        shelves.keepOnly(scopes.stream()
                .flatMap(each -> each.families().stream())
                .map(family -> family.shelf)
                .toList());
        isActive |= !plans.families().isEmpty();
    }

    private void resume(Element.Resume resume) throws IOException {
        ScopeStart start = resume.start();
        ScopeLinker scope = scopes.get(resume.scope());
        Position from = config.positions().parse(start.position());
        byte[] stored = restored.remove(config.scopes().get(scope.index()).key());
        position = from;
        lineage = start.lineage();
        resumed.set(scope.index());
        isActive |= snapshots.horizon() != null;
        if (stored != null) {
            Binary.fromBytes(stored, in -> scope.read(in, start.plans()));
        }
        context.emit(resume);
        follow(scope.index(), start.plans());
        SinkProgress.Fence fence = start.fence();
        if (!scope.families().isEmpty() && !config.sinks().isEmpty()) {
            repaired.add(scope.index());
            if (!Recovery.doubtUndone(scope, config.sinks().get(scope.index()), start, from)) {
                context.emit(new Element.Note(scope.index(), "", Element.Note.Subject.NEEDS_COPY, new byte[0]));
            }
        }
        scope.resume(
                fence == null || start.afresh()
                        ? List.of()
                        : fence.positions().stream()
                                .map(config.positions()::parse)
                                .toList(),
                fence == null ? 0 : fence.release());
    }

    private void readRepairs() {
        if (!repaired.isEmpty() && clock.hasPassed(repairNanos)) {
            repaired.removeIf(scope -> scopes.get(scope).families().isEmpty()
                    || Recovery.readRepairs(scopes.get(scope), config.sinks().get(scope), lineage));
            repairNanos = clock.nanosAfter(repaired.isEmpty() ? Duration.ZERO : REPAIR_RETRY);
        }
    }

    private void tellCovered() {
        long[] releases = covered;
        covered = null;
        for (int scope = 0; releases != null && scope < releases.length; scope++) {
            if (!scopes.get(scope).families().isEmpty()) {
                context.emit(new Element.Linking(scope, Element.Linking.Step.COVERED, releases[scope]));
            }
        }
    }

    private boolean hasBegun() {
        return resumed.cardinality() == scopes.size();
    }

    private boolean isBetweenTransactions() {
        return open == null && !inChunk;
    }

    private void write(DataOutput out) throws IOException {
        out.writeByte(FORMAT);
        shelves.write(out);
        snapshots.write(out);
        Map<String, byte[]> stored = new HashMap<>();
        for (ScopeLinker scope : scopes) {
            stored.put(config.scopes().get(scope.index()).key(), Binary.toBytes(scope, ScopeLinker::write));
        }
        Binary.writeMap(stored, Binary::writeText, Binary::writeBytes, out);
    }

    private void read(DataInput in) throws IOException {
        int format = in.readByte();
        if (format != FORMAT) {
            throw new PenstockException(
                    ErrorCode.UNREADABLE_STATE,
                    "Cannot read the state of the linked tables: it has format %d. Use the release that wrote it."
                            .formatted(format));
        }
        shelves.read(in);
        snapshots.read(in);
        restored.putAll(Binary.readMap(Binary::readText, Binary::readBytes, in));
    }
}
