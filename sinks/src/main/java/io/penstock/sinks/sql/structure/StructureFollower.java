package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.sql.database.BriefLocks;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.InspectedTables;
import io.penstock.sinks.sql.database.SideTables;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.BrokenConstraint;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the target's structure in step with the newest blueprint, for the log's writer. It drops a lost constraint and builds what rows may rely on at once,
 * and leaves all else to a {@link BackgroundBuild}. Unless they say otherwise, its methods are called between transactions, and commit.
 */
public final class StructureFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StructureFollower.class);

    /** One build can free a name or an index that another was denied. The bound is for a feature that the target never shows. */
    private static final int BUILDS_PER_CHANGE = 3;

    private static final Duration OBSTACLE_PATIENCE = Duration.ofMinutes(10);

    private final Supplier<TargetDatabase> databases;
    private final TargetDatabase database;
    private final InspectedTables tables;
    private final SideTables sides;
    private final String lineage;
    private final Ledger ledger;

    // These are the features of the tables that nothing has been done to since they were read.
    private final Map<Long, TargetFeatures> present = new HashMap<>();

    private @Nullable Blueprint blueprint;
    private @Nullable Comparison comparison;
    private @Nullable BackgroundBuild build;
    private boolean isBuildDue = true;
    private int builds;

    public StructureFollower(
            Supplier<TargetDatabase> databases,
            TargetDatabase database,
            InspectedTables tables,
            SideTables sides,
            String lineage) {
        this.databases = databases;
        this.database = database;
        this.tables = tables;
        this.sides = sides;
        this.lineage = lineage;
        this.ledger = new Ledger(database);
    }

    /** Goes by this blueprint from now on. */
    public void follow(long epoch, Scope scope, Blueprint newest) throws SQLException {
        Blueprint last = blueprint;
        blueprint = newest;
        Set<Long> ids = scope.wanted().tables().stream().map(TablePlan::id).collect(Collectors.toSet());
        if (last == null) {
            database.progress().hold(lineage, epoch);
            ledger.inherit(scope.wanted().tables());
            database.commit(Set.of());
        } else if (last.only(ids::contains)
                        .features()
                        .equals(newest.only(ids::contains).features())
                && !hasRefusedConstraint()) {
            return;
        } else {
            present.keySet().removeIf(table -> !last.of(table).equals(newest.of(table)));
        }
        builds = 0;
        compare(epoch, scope, last == null ? Comparison.Effort.PROBE : Comparison.Effort.RETRY);
    }

    /** This is called after the tables have been given these plans. */
    public void afterReshape(long epoch, Scope scope) throws SQLException {
        if (blueprint != null) {
            builds = 0;
            compare(epoch, scope, Comparison.Effort.RETRY);
        }
    }

    /** Has whatever is pending built. It is for rows that are live, and past the blueprint's position. */
    public void build(long epoch, Scope scope) throws SQLException {
        build(epoch, scope, true);
    }

    /**
     * Does all that is pending, and waits for it. It is for rows that nothing writes to any more.
     *
     * @param connections on which indexes may be built in a way that holds up writers, as is quicker
     */
    public BuildStatus buildAll(long epoch, Scope scope, int connections) throws SQLException {
        afterReshape(epoch, scope);
        new BulkIndexes(databases, database, lineage).build(requireNonNull(comparison), connections);
        Deadline patience = Deadline.after(OBSTACLE_PATIENCE);
        for (build(epoch, scope, false); build != null; build(epoch, scope, false)) {
            BackgroundBuild running = build;
            running.join();
            BuildStatus status = ledger.status();
            database.commit(Set.of());
            if (status.obstacle() == null) {
                patience = Deadline.after(OBSTACLE_PATIENCE);
            } else if (patience.hasPassed()) {
                return status;
            }
        }
        return ledger.status();
    }

    private void build(long epoch, Scope scope, boolean takesLog) throws SQLException {
        if (build != null && build.isDone()) {
            beginWriting();
            build = null;
            compare(epoch, scope, Comparison.Effort.FOLLOW);
        }
        if (build != null || !isBuildDue) {
            return;
        }
        isBuildDue = false;
        Comparison known = comparison;
        List<Job> pending = known == null ? List.of() : known.pending();
        database.progress().hold(lineage, epoch);
        if (takesLog) {
            arrangeStaging(scope, pending);
        }
        if (known != null) {
            List<Entry> work = ledger.read().values().stream()
                    .filter(entry -> entry.state().isWork())
                    .toList();
            boolean isInVain = ++builds > BUILDS_PER_CHANGE;
            List<Entry> hopeless = work.stream()
                    .filter(entry -> entry.state() == State.PENDING
                            && (isInVain || !known.jobs().containsKey(entry.key())))
                    .map(entry -> entry.in(State.LEFT_OUT, entry.owned())
                            .because(
                                    isInVain
                                            ? "the target does not keep it"
                                            : "the source's table no longer has the columns of the target's"))
                    .toList();
            ledger.put(hopeless);
            database.commit(Set.of());
            if (work.size() > hopeless.size()) {
                List<FeatureKey> lost = work.stream()
                        .filter(entry -> entry.state() == State.DROPPING)
                        .map(Entry::key)
                        .toList();
                build = new BackgroundBuild(databases, lineage, epoch, known.jobs(), lost);
            }
        }
        database.commit(Set.of());
    }

    /** Stops building, before DDL on the tables. What is pending is built later. It does not commit. */
    public void stop() throws SQLException {
        isBuildDue = true;
        present.clear();
        BackgroundBuild running = build;
        build = null;
        if (running != null) {
            running.stop();
        }
        database.endWriters(WriterNames.ofBuild(lineage));
        if (running != null) {
            running.join();
            tables.forgetAll();
        }
    }

    /** This is called within a transaction, before the writer touches or inspects a table. */
    public void beginWriting() {
        if (build != null) {
            build.beginWriting(tables::forget);
        }
    }

    /** This is called once the writer has committed. */
    public void endWriting() {
        if (build != null) {
            build.endWriting();
        }
    }

    /**
     * Handles a write that has failed, and has been taken back. The source had no such constraint when it took the row, and the catalog need not show that
     * any more. So one of ours is dropped, to be built again if the source has it. Returns the failure to throw.
     */
    public PenstockException afterRejection(TablePlan table, BrokenConstraint broken, PenstockException failure)
            throws SQLException {
        if (Optional.ofNullable(Comparison.read(database, List.of(table)).get(table.id()))
                .flatMap(TargetFeatures::key)
                .filter(key -> key.name().equals(broken.name()))
                .isPresent()) {
            return failure;
        }
        List<Kind> kinds = kindsOf(broken.rule());
        Predicate<Entry> suspect = entry -> entry.key().source().equals(table.name())
                && kinds.contains(entry.kind())
                && (entry.kind() != Kind.PARTITIONING || (comparison != null && comparison.isCreated(table.name())))
                && (broken.name().isEmpty() || entry.name().equals(broken.name()));
        if (ledger.ours().stream().noneMatch(suspect)) {
            Optional<String> sql = broken.name().isEmpty()
                    ? Optional.empty()
                    : database.stepExecutor().dropSql(kinds.get(0), database.nameOf(table), broken.name());
            return sql.map(drop -> TargetRefusals.underUsersConstraint(failure, broken, drop + ";"))
                    .orElse(failure);
        }
        stop();
        boolean dropped = new BriefLocks(database)
                .run(
                        "drop a constraint of " + table.name(),
                        () -> Attempts.refusalOf(database, () -> new Demolition(database).drop(suspect)) == null);
        if (!dropped || ledger.ours().stream().anyMatch(suspect)) {
            return failure;
        }
        database.commit(Set.of());
        return new PenstockException(
                ErrorCode.CONSTRAINT_LIFTED,
                "Cannot go on with %s: a row of the source's breaks %s on the target. The job starts again without it, and builds it anew if the source has it.%s"
                        .formatted(
                                table.name(),
                                broken.name().isEmpty()
                                        ? "a constraint"
                                        : (broken.rule() == BrokenConstraint.Rule.NOT_NULL
                                                        ? "the NOT NULL on "
                                                        : "the constraint ")
                                                + broken.name(),
                                broken.rule() == BrokenConstraint.Rule.UNIQUE
                                        ? " If someone else has added a row on the target that is in the way, `penstock run FILE --recopy %s` removes it."
                                                .formatted(Shell.word(table.name()))
                                        : ""));
    }

    @Override
    public void close() {
        if (build != null) {
            build.stop();
            build.join();
        }
    }

    private void compare(long epoch, Scope scope, Comparison.Effort effort) throws SQLException {
        beginWriting();
        Comparison next = comparisonOf(scope, effort);
        BackgroundBuild running = build;
        if (running != null
                && !isUrgent(next)
                && next.before().values().stream()
                        .noneMatch(entry -> entry.state().isWork() && !running.agreesWith(next, entry.key()))) {
            // A long build goes on. What is new is only put on record, and is compared again when that has ended.
            database.progress().hold(lineage, epoch);
            ledger.put(next.after().values().stream()
                    .filter(entry -> !next.before().containsKey(entry.key())
                            && !entry.owned()
                            && !entry.isOfTable()
                            && entry.state().isWork())
                    .toList());
            present.clear();
        } else if (running != null || isUrgent(next)) {
            stop();
            database.commit(Set.of());
            apply(epoch, comparisonOf(scope, effort));
        } else {
            apply(epoch, next);
        }
        database.commit(Set.of());
        endWriting();
    }

    /** The rows may keep a refused constraint by now, though the catalog looks the same: a shard can have been the last to get it. */
    private boolean hasRefusedConstraint() throws SQLException {
        Comparison known = comparison;
        if (known == null
                || known.after().values().stream()
                        .noneMatch(entry -> entry.kind().refusesRows() && entry.state() != State.DONE)) {
            return false;
        }
        boolean refused = ledger.read().values().stream()
                .anyMatch(entry -> entry.kind().refusesRows() && entry.state() == State.LEFT_OUT);
        database.commit(Set.of());
        return refused;
    }

    private Comparison comparisonOf(Scope scope, Comparison.Effort effort) throws SQLException {
        present.values()
                .removeIf(known -> !scope.has(known.table().id())
                        || !known.table()
                                .name()
                                .equals(scope.table(known.table().id()).name())
                        || !InspectedTables.areAlike(
                                known.table(), scope.table(known.table().id())));
        present.putAll(Comparison.read(
                database, scope.only(table -> !present.containsKey(table.id())).tables()));
        return new Comparison(
                database,
                scope.wanted(),
                scope.only(table -> present.containsKey(table.id())).tables(),
                requireNonNull(blueprint),
                Map.copyOf(present),
                effort);
    }

    private static boolean isUrgent(Comparison next) {
        return !next.lifted().isEmpty()
                || !PromptBuild.among(next, Job::isUrgent).isEmpty();
    }

    private void apply(long epoch, Comparison next) throws SQLException {
        database.progress().hold(lineage, epoch);
        ledger.replace(next.before(), next.after());
        database.commit(Set.of());
        for (Entry entry : next.lifted()) {
            briefly(epoch, entry, () -> {
                SQLException refusal = Attempts.refusalOf(
                        database,
                        () -> new Demolition(database).drop(other -> other.key().equals(entry.key())));
                if (refusal != null) {
                    String reason = database.stepExecutor().describe(entry.step(""), refusal);
                    LOG.warn("Cannot drop {}, because {}", entry.what(), reason);
                    ledger.put(entry.in(entry.state() == State.DROPPING ? State.UNDROPPED : State.LEFT_OUT, true)
                            .because(reason));
                }
            });
        }
        new PromptBuild(database, next)
                .take(
                        PromptBuild.among(next, Job::isUrgent),
                        (entry, work) -> briefly(
                                epoch,
                                entry,
                                () -> new TableStamps(database)
                                        .keepThrough(entry.key().source(), entry.table(), work)));
        liftPartitioning(epoch, next);
        Set<TableName> busy = next.after().values().stream()
                .filter(entry -> entry.state().isWork())
                .map(entry -> entry.key().source())
                .collect(Collectors.toSet());
        present.values().removeIf(known -> busy.contains(known.table().name()));
        comparison = next;
        isBuildDue = true;
    }

    /** A table whose new partitions do not fit beside its old ones does without any, until the old rows are gone. */
    private void liftPartitioning(long epoch, Comparison next) throws SQLException {
        for (Job job : PromptBuild.among(next, any -> any.kind() == Kind.PARTITION_ROOM)) {
            TableName table = job.key().source();
            if (next.isCreated(table)
                    && ledger.find(job.key())
                            .filter(entry -> entry.state() != State.DONE)
                            .isPresent()) {
                briefly(
                        epoch,
                        job.entry(),
                        () -> new Demolition(database)
                                .drop(entry -> entry.kind() == Kind.PARTITIONING
                                        && entry.key().source().equals(table)));
            }
        }
    }

    private void briefly(long epoch, Entry entry, Session.Step ddl) throws SQLException {
        new BriefLocks(database).run("alter " + entry.what(), () -> {
            database.progress().hold(lineage, epoch);
            ddl.run();
            return true;
        });
        database.commit(Set.of());
        tables.forget(entry.key().source());
    }

    /** Gives staging to the tables that are about to be constrained, and takes it from those that no longer need it. */
    private void arrangeStaging(Scope scope, List<Job> pending) throws SQLException {
        Set<TableName> constrained = pending.stream()
                .filter(job -> job.kind().needsStaging())
                .map(job -> job.key().source())
                .collect(Collectors.toSet());
        for (TablePlan table : scope.tables()) {
            if (!table.copyOnly() && constrained.contains(table.name())) {
                sides.createStaging(tables.get(table));
            } else if (sides.hasStaging(table.name())
                    && !tables.get(table).constrained()
                    && !tables.readAgain(table).constrained()) {
                sides.drop(table.name());
            }
        }
    }

    private static List<Kind> kindsOf(BrokenConstraint.Rule rule) {
        return switch (rule) {
            case UNIQUE -> List.of(Kind.UNIQUE_INDEX, Kind.OTHER_CONSTRAINT);
            case CHECK -> List.of(Kind.CHECK, Kind.OTHER_CONSTRAINT);
            case NOT_NULL -> List.of(Kind.NOT_NULL);
            case OTHER -> List.of(Kind.OTHER_CONSTRAINT);
            case PARTITION -> List.of(Kind.PARTITIONING);
        };
    }
}
