package io.penstock.sinks.sql.structure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a check, a claim and a removal do about the target's structure. */
public final class BuildLifecycle {
    private final TargetDatabase database;
    private final StepExecutor executor;
    private final Ledger ledger;

    public BuildLifecycle(TargetDatabase database) {
        this.database = database;
        this.executor = database.stepExecutor();
        this.ledger = new Ledger(database);
    }

    /** Says what a start would build, drop and leave out. It changes nothing. */
    public void check(Scope scope, Blueprint blueprint, Findings findings) throws SQLException {
        Map<Entry.FeatureKey, Entry> known = ledger.read();
        // A table that the job has yet to rename is not missing.
        List<TablePlan> inPlace = scope.only(
                        table -> Optional.ofNullable(known.get(Entry.FeatureKey.ofTable(table.name())))
                                .filter(entry -> !entry.table().equals(database.nameOf(table)))
                                .isEmpty())
                .tables();
        Comparison comparison = compare(scope, inPlace, blueprint, Comparison.Effort.FOLLOW);
        List<Job> pending = comparison.pending();
        note(
                findings,
                "Target: give the created tables %s",
                pending.stream().filter(job -> !isOnUsersTable(comparison, job)));
        note(
                findings,
                "Target: give the existing tables %s that the source has gained",
                pending.stream().filter(job -> isOnUsersTable(comparison, job)));
        note(
                findings,
                BuildStatus.note("%s. For the whole structure, give the target `create: full`"),
                comparison.jobs().values().stream()
                        .filter(job -> blueprint.level() == Blueprint.Level.INDEXES
                                && job.feature().level() == Blueprint.Level.FULL)
                        .filter(job -> !isOnUsersTable(comparison, job)
                                && !(job.feature() instanceof Feature.Default value
                                        && value.sql().isEmpty())));
        long doubtful = pending.stream()
                .filter(job -> job.feature() instanceof Feature.ForeignKey key
                        && !new ForeignKeyAnalysis(scope.table(job.key().source()), key, scope.table(key.parent()))
                                .isProven())
                .count();
        if (doubtful > 0) {
            findings.note(
                    "Target: test %d of the foreign keys on the live rows first, because the filters could make them false"
                            .formatted(doubtful));
        }
        comparison.after().values().stream()
                .filter(entry -> entry.state() == State.DROPPING)
                .forEach(entry -> findings.note("Target: drop %s, which Penstock built".formatted(entry.what())));
        Ledger.leftOut(comparison.after().values()).forEach(line -> findings.note(BuildStatus.note(line)));
        executor.sql(scope)
                .requireGrants(pending.stream()
                        .filter(job -> !isOnUsersTable(comparison, job))
                        .flatMap(job -> job.steps().stream())
                        .toList());
    }

    /**
     * Runs the statements that create those of the tables that are missing, in such a way that no crash leaves one without the record that it is ours.
     *
     * @param scope all of the tables, as it will be once it is whole
     */
    public void createTables(Scope scope, List<TablePlan> tables, Blueprint blueprint, List<String> statements)
            throws SQLException {
        List<Entry> missing = new ArrayList<>();
        for (TablePlan table : tables) {
            if (!database.exists(database.nameOf(table))) {
                missing.add(Entry.ofCreatedTable(table.name(), database.nameOf(table)));
            }
        }
        Map<Boolean, List<String>> byMakingTable =
                statements.stream().collect(Collectors.partitioningBy(sql -> sql.startsWith("CREATE TABLE ")));
        new TypeEntries(database).record(tables, () -> {
            execute(requireNonNull(byMakingTable.get(false)));
            return true;
        });
        if (!blueprint.features().isEmpty()) {
            ledger.inherit(scope.tables());
        }
        ledger.forget(missing.stream().map(entry -> entry.key().source()).collect(Collectors.toSet()));
        if (!blueprint.features().isEmpty()) {
            ledger.put(missing);
        }
        buildBeforeTables(scope, blueprint);
        execute(requireNonNull(byMakingTable.get(true)));
        for (Entry table : missing) {
            new TableForms(database, scope, blueprint)
                    .create(scope.table(table.key().source()));
        }
    }

    /** Builds the functions, types and the like that a column may need. */
    void buildBeforeTables(Scope scope, Blueprint blueprint) throws SQLException {
        if (!blueprint.of(Blueprint.NO_TABLE).isEmpty()) {
            Comparison comparison = store(scope, List.of(), blueprint);
            new PromptBuild(database, comparison)
                    .take(
                            PromptBuild.among(comparison, job -> job.timing() == Feature.Timing.BEFORE_TABLES),
                            (entry, work) -> work.run());
        }
    }

    /** Puts the features of newly created and committed tables on record, builds those that cannot wait for the rows, and commits. */
    public void takeEarlySteps(Scope scope, List<TablePlan> tables, Blueprint blueprint) throws SQLException {
        if (blueprint.features().isEmpty()) {
            return;
        }
        Comparison comparison = store(scope, tables, blueprint);
        database.commit(Set.of());
        new PromptBuild(database, comparison)
                .take(
                        PromptBuild.among(comparison, job -> job.isEarly() && !isOnUsersTable(comparison, job)),
                        (entry, work) -> {
                            work.run();
                            database.commit(Set.of());
                        });
    }

    /** A server goes on with a statement whose client is gone. */
    public void endWork(Optional<Progress> progress) throws SQLException {
        if (progress.isPresent()) {
            String lineage = progress.get().lineage();
            database.endWriters(WriterNames.ofBuild(lineage), WriterNames.ofMerge(lineage));
        }
    }

    /** Ends the work on what is pending, and says what that is. All that has been built is the user's from then on. */
    public List<String> abandon(Optional<Progress> progress) throws SQLException {
        endWork(progress);
        List<String> pending = ledger.status().pending();
        for (Entry entry : ledger.ours()) {
            if (entry.state() == State.PENDING) {
                executor.undo(entry.kind(), entry.table(), entry.name());
            }
        }
        ledger.drop();
        return pending.stream().map(BuildStatus::abandoned).toList();
    }

    private Comparison store(Scope scope, List<TablePlan> tables, Blueprint blueprint) throws SQLException {
        Comparison comparison = compare(scope, tables, blueprint, Comparison.Effort.ADD);
        ledger.replace(comparison.before(), comparison.after());
        return comparison;
    }

    private Comparison compare(Scope scope, List<TablePlan> tables, Blueprint blueprint, Comparison.Effort effort)
            throws SQLException {
        return new Comparison(database, scope, tables, blueprint, Comparison.read(database, tables), effort);
    }

    private void execute(List<String> statements) throws SQLException {
        for (String statement : statements) {
            database.session().execute(statement);
        }
    }

    private static boolean isOnUsersTable(Comparison comparison, Job job) {
        return job.key().hasTable() && !comparison.isCreated(job.key().source());
    }

    /** Notes the jobs with a count, as in "1 check, 2 indexes", unless there is none. */
    private static void note(Findings findings, String template, Stream<Job> jobs) {
        String count = jobs
                .filter(job -> !job.feature().isIncidental())
                .collect(Collectors.groupingBy(job -> job.feature().noun(), TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(kind -> kind.getValue() + " " + kind.getKey()
                        + (kind.getValue() == 1 ? "" : kind.getKey().endsWith("x") ? "es" : "s"))
                .collect(joining(", "));
        if (!count.isEmpty()) {
            findings.note(template.formatted(count));
        }
    }
}
