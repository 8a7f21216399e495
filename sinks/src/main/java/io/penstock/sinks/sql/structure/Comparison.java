package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the source's features with the ledger and with the target's tables, and gives the ledger that says what is to be done. It changes nothing. */
final class Comparison {
    private final StepExecutor executor;
    private final Session session;
    private final Scope scope;
    private final Blueprint blueprint;
    private final Map<Long, TargetFeatures> present;
    private final Map<FeatureKey, Entry> stored;
    // This is the ledger without what it says of tables that someone has made anew.
    private final Map<FeatureKey, Entry> before;
    private final Map<FeatureKey, Entry> after = new LinkedHashMap<>();
    private final Set<FeatureKey> unmatched;
    private final Map<FeatureKey, Job> jobs;
    private final Set<TableName> compared = new HashSet<>();
    private final Map<TableName, Set<String>> wantedLabels = new HashMap<>();
    private final Effort effort;
    private final Set<FeatureKey> columnTypes;

    /** How thorough a comparison is. Each effort includes those before it. */
    enum Effort {
        /** This effort is for tables that are new. Its blueprint need not be the newest, so nothing that is on record is changed. */
        ADD,
        FOLLOW,
        /** What the target has refused is tried again. */
        RETRY,
        /** The target is asked whether it still has each view, function and the like. */
        PROBE
    }

    /**
     * @param scope all of the tables, as it will be once it is whole
     * @param tables those to compare
     * @param present lacks the tables that are yet to be created
     */
    Comparison(
            TargetDatabase database,
            Scope scope,
            List<TablePlan> tables,
            Blueprint blueprint,
            Map<Long, TargetFeatures> present,
            Effort effort)
            throws SQLException {
        this.executor = database.stepExecutor();
        this.session = database.session();
        this.scope = scope;
        this.blueprint = blueprint;
        this.present = present;
        this.effort = effort;
        this.columnTypes = TypeEntries.keysOf(scope);
        this.stored = new Ledger(database).read();
        this.before = new LinkedHashMap<>(stored);
        Set<TableName> remade = present.values().stream()
                .filter(this::isRemade)
                .map(has -> has.table().name())
                .collect(Collectors.toSet());
        before.keySet().removeIf(key -> remade.contains(key.source()));
        this.unmatched = new LinkedHashSet<>(before.keySet());
        List<TablePlan> described = tables.stream().filter(blueprint::describes).toList();
        this.jobs = new BuildPlanner(executor.sql(scope), scope, blueprint, present).plan(described);
        unmatched.removeAll(jobs.keySet());
        compared.add(BuildStep.NO_TABLE);
        for (TablePlan table : described) {
            compared.add(table.name());
            Entry known = before.get(FeatureKey.ofTable(table.name()));
            TargetFeatures has = present.get(table.id());
            put(Entry.ofTable(
                    table.name(),
                    database.nameOf(table),
                    has == null || (known != null && known.owned()),
                    has == null ? "" : has.birth()));
        }
        jobs.values().stream()
                .filter(Job::isWanted)
                .forEach(job -> wantedLabels
                        .computeIfAbsent(job.key().source(), any -> new HashSet<>())
                        .addAll(TargetFeatures.labels(job.kind(), job.entry().name())));
        for (Job job : jobs.values()) {
            compare(job);
        }
        for (FeatureKey key : List.copyOf(unmatched)) {
            withoutJob(requireNonNull(before.get(key)));
        }
        int place = 0;
        for (Map.Entry<FeatureKey, Entry> entry : after.entrySet()) {
            if (entry.getValue().state() == State.PENDING) {
                entry.setValue(entry.getValue().at(++place));
            }
        }
    }

    /** Returns what these tables have on the target, by their ids. One that is missing has no entry. */
    static Map<Long, TargetFeatures> read(TargetDatabase database, List<TablePlan> tables) throws SQLException {
        Map<Long, TargetFeatures> present = new HashMap<>();
        if (!tables.isEmpty()) {
            FeatureSql sql = database.stepExecutor().sql(new Scope("", tables));
            Map<Long, List<Feature>> found = sql.present(tables);
            Map<Long, String> births = sql.births(tables);
            for (TablePlan table : tables) {
                List<Feature> features = found.get(table.id());
                if (features != null) {
                    present.put(
                            table.id(),
                            new TargetFeatures(
                                    table, births.getOrDefault(table.id(), ""), table.isIn(sql.dialect()), features));
                }
            }
        }
        return present;
    }

    Map<FeatureKey, Entry> before() {
        return stored;
    }

    /** The entries that are pending come in the order of their jobs. */
    Map<FeatureKey, Entry> after() {
        return after;
    }

    Map<FeatureKey, Job> jobs() {
        return jobs;
    }

    List<Job> pending() {
        return after.values().stream()
                .filter(entry -> entry.state() == State.PENDING)
                .flatMap(entry -> Stream.ofNullable(jobs.get(entry.key())))
                .toList();
    }

    /** Returns the constraints of ours that the source no longer has in that form, so that its rows may break them. */
    List<Entry> lifted() {
        return after.values().stream()
                .filter(entry -> entry.owned()
                        && (entry.kind().refusesRows()
                                || (entry.kind() == Kind.PARTITIONING && entry.state() == State.DROPPING)))
                .filter(entry -> entry.state() == State.DROPPING
                        || (entry.state() == State.PENDING
                                && jobs.containsKey(entry.key())
                                && !jobs.get(entry.key()).isDefinedAs(entry)))
                .toList();
    }

    /** Returns whether Penstock has created the table, or would. */
    boolean isCreated(TableName source) {
        Entry table = after.get(FeatureKey.ofTable(source));
        return table != null && table.owned();
    }

    private boolean isRemade(TargetFeatures has) {
        Entry known = stored.get(FeatureKey.ofTable(has.table().name()));
        return known != null
                && !known.definition().isEmpty()
                && !known.definition().equals(has.birth());
    }

    private void compare(Job job) throws SQLException {
        TableName source = job.key().source();
        TargetFeatures has = presentOn(source);
        Entry old = job.key().hasTable() && has == null ? null : before.get(job.key());
        boolean isFirstSight = has != null && !before.containsKey(FeatureKey.ofTable(source));
        if (job.key().feature().equals(Job.KEY)) {
            compareKey(job, old, has);
            return;
        } else if (columnTypes.contains(job.key())
                && job.isWanted()
                && probe(job).orElse(false)) {
            // It is altered with the columns that have it.
            put(job.entry().in(State.DONE, old != null && old.owned()));
            return;
        } else if (isFirstSight || (old != null && isLeftToUser(old, job))) {
            put(job.entry().in(State.DONE, false));
            return;
        }
        job.notes().forEach(note -> put(Entry.note(source, note)));
        if (old != null && (effort == Effort.ADD || (isRefused(old) && effort == Effort.FOLLOW))) {
            put(old);
        } else if (!job.isWanted()) {
            if (old != null && old.owned() && columnTypes.contains(old.key())) {
                put(old);
            } else if (old != null && old.owned()) {
                lose(old);
            }
        } else if (old != null && old.owned()) {
            put(ofOurs(job, old, has));
        } else {
            put(has == null ? ofNew(job) : ofNew(job, has));
        }
    }

    /** What the source had when a table of the user's was first seen is never built on it. */
    private boolean isLeftToUser(Entry old, Job job) {
        return !old.owned()
                && old.state() == State.DONE
                && job.key().hasTable()
                && !isCreated(job.key().source())
                && (old.definition().isEmpty()
                        || old.definition().equals(job.entry().definition()));
    }

    private Entry ofOurs(Job job, Entry old, @Nullable TargetFeatures has) throws SQLException {
        if (old.state() == State.DONE
                && ((has != null && has.lacks(old))
                        || (effort == Effort.PROBE && probe(job).equals(Optional.of(false))))) {
            return job.entry();
        } else if (!isAlike(job, old, has)) {
            return old.in(State.PENDING, true);
        }
        boolean done =
                old.state() == State.DONE && old.name().equals(job.entry().name());
        return job.entry().named(old.name()).in(done ? State.DONE : State.PENDING, true);
    }

    /** The source words a feature differently once a column of it has another name or type, and so does the target. */
    private static boolean isAlike(Job job, Entry old, @Nullable TargetFeatures has) {
        return job.isDefinedAs(old)
                || (has != null
                        && old.kind() == job.kind()
                        && has.inPlaceOf(old)
                                .filter(feature -> has.isSame(feature, job))
                                .isPresent());
    }

    private Entry ofNew(Job job) throws SQLException {
        Entry old = before.get(job.key());
        if (!probe(job).orElse(false)) {
            return job.entry();
        } else if (old == null
                || old.owned()
                || old.state() == State.PENDING
                || old.definition().isEmpty()
                || old.definition().equals(job.entry().definition())) {
            return job.entry().in(State.DONE, false);
        }
        // The older definition stays on record, so that this is said for as long as the user's object is there.
        return old.in(State.LEFT_OUT, false).because(inTheWay(job.entry().drop()));
    }

    private Entry ofNew(Job job, TargetFeatures has) throws SQLException {
        Entry wanted = job.entry();
        Optional<Feature> inPlace = has.inPlaceOf(wanted);
        if (job.kind().isWorded()) {
            return ofNew(job);
        } else if (inPlace.isPresent() && job.kind() == Kind.NOT_NULL) {
            return wanted.in(State.DONE, isCreated(wanted.key().source()));
        }
        Set<String> labels = wantedLabels.getOrDefault(wanted.key().source(), Set.of());
        List<Entry> lost = unmatched.stream()
                .filter(key -> key.source().equals(wanted.key().source()))
                .map(key -> requireNonNull(before.get(key)))
                .filter(Entry::isOurs)
                .toList();
        for (Entry old : lost) {
            if (effort != Effort.ADD
                    && !job.kind().isOfColumn()
                    && inPlace.isEmpty()
                    && isAlike(job, old, has)
                    && !has.lacks(old)) {
                // The feature has only got another name.
                unmatched.remove(old.key());
                return wanted.named(old.name()).in(State.PENDING, true);
            }
        }
        List<Feature> ofUser = has.all().stream()
                .filter(feature -> lost.stream()
                        .noneMatch(old ->
                                TargetFeatures.labels(old.kind(), old.name()).contains(feature.label())))
                .toList();
        Optional<Feature> usersInPlace = inPlace.filter(ofUser::contains);
        if (usersInPlace.isPresent() && !has.serves(usersInPlace.get(), job)) {
            return wanted.in(State.LEFT_OUT, false)
                    .because(inTheWay(executor.dropSql(wanted.kind(), wanted.table(), wanted.name())
                            .orElse("")));
        }
        boolean served = usersInPlace.isPresent()
                || ofUser.stream().anyMatch(feature -> !labels.contains(feature.label()) && has.serves(feature, job));
        return served ? wanted.in(State.DONE, false) : wanted;
    }

    /** Only the index that Penstock has made for the key is altered. That of an earlier key goes once the table has another. */
    private void compareKey(Job job, @Nullable Entry old, @Nullable TargetFeatures has) {
        Feature.Index index = has == null ? null : has.key().orElse(null);
        if (has == null
                || index == null
                || !job.isWanted()
                || !isCreated(job.key().source())) {
            Optional.ofNullable(old).ifPresent(this::put);
            return;
        }
        if (old != null
                && !old.uses().columns().equals(job.entry().uses().columns())
                && !old.name().equals(index.name())
                && !has.lacks(old)) {
            FeatureKey former = new FeatureKey(old.key().source(), "the former key " + old.name());
            put(new Entry(
                    former,
                    old.table(),
                    old.what(),
                    Kind.UNIQUE_INDEX,
                    old.name(),
                    "",
                    old.uses(),
                    "",
                    State.DROPPING,
                    true,
                    0,
                    null));
        }
        boolean isOurs = index.form() == Feature.Index.Form.PRIMARY
                || before.values().stream()
                        .anyMatch(entry -> entry.isOurs()
                                && entry.key().source().equals(job.key().source())
                                && entry.name().equals(index.name()));
        if (old != null && isRefused(old) && effort == Effort.FOLLOW) {
            put(old);
        } else if (isOurs) {
            boolean done = job.steps().isEmpty()
                    || (old != null
                            && old.state() == State.DONE
                            && job.isDefinedAs(old)
                            && old.name().equals(job.entry().name()));
            put(
                    done
                            ? job.entry().in(State.DONE, true)
                            : job.entry().named(index.name()).in(State.PENDING, true));
        }
    }

    private void withoutJob(Entry old) {
        TableName source = old.key().source();
        if (effort == Effort.ADD || old.isOfTable() || (old.owned() && columnTypes.contains(old.key()))) {
            put(old);
        } else if (compared.contains(source)) {
            if (old.owned() && (presentOn(source) != null || !old.key().hasTable())) {
                lose(old);
            }
        } else if (!scope.has(source)) {
            // The table is kept as it is.
            if (old.owned() || old.state() == State.DONE) {
                put(old.in(State.DONE, old.owned()));
            }
        } else if (old.owned() && isGone(old)) {
            lose(old);
        } else {
            put(old);
        }
    }

    /**
     * Returns whether the feature is gone from a table whose plan is of another moment than the blueprint. A column's default and NOT NULL may only have got
     * its new name.
     */
    private boolean isGone(Entry old) {
        long table = scope.table(old.key().source()).id();
        List<Feature> features = blueprint.of(table);
        return old.kind() != Kind.KEY
                && blueprint.has(table, old.kind().isOfColumn() ? List.of(old.name()) : List.of())
                && features.stream()
                        .noneMatch(feature -> feature.id().equals(old.key().feature()));
    }

    /** The index of the table's key stays, whatever it was built as. */
    private void lose(Entry old) {
        if (old.kind() == Kind.PARTITION) {
            put(old.in(State.DONE, true));
            return;
        }
        TargetFeatures has = presentOn(old.key().source());
        // An expression goes when its table is copied again, since no staged row has its values.
        boolean stays = old.kind() == Kind.GENERATION
                || (old.kind() == Kind.PARTITIONING && !isCreated(old.key().source()));
        if (stays
                || old.kind() == Kind.KEY
                || (has != null && has.key().isPresent() && has.inPlaceOf(old).equals(has.key()))) {
            put(old.in(State.DONE, true));
        } else if (old.state() == State.UNDROPPED && effort == Effort.FOLLOW) {
            put(old);
        } else if (!old.kind().isWorded() || !old.drop().isEmpty()) {
            put(old.in(State.DROPPING, true));
        }
    }

    private @Nullable TargetFeatures presentOn(TableName source) {
        return scope.has(source) ? present.get(scope.table(source).id()) : null;
    }

    private static boolean isRefused(Entry entry) {
        return entry.state() == State.LEFT_OUT || entry.state() == State.UNDROPPED;
    }

    /** Returns whether the target has an object in the job's place; empty if it cannot tell. */
    private Optional<Boolean> probe(Job job) throws SQLException {
        String query = job.statements().map(Feature.Statements::probe).orElse("");
        return query.isEmpty()
                ? Optional.empty()
                : Optional.of(!session.queryAsIs(query, row -> true).isEmpty());
    }

    private static String inTheWay(String drop) {
        return "the target has another in its place, which Penstock did not build"
                + (drop.isEmpty() ? "" : ". To have the source's, run this there and restart the job: " + drop + ";");
    }

    private void put(Entry entry) {
        after.put(entry.key(), entry);
        unmatched.remove(entry.key());
    }
}
