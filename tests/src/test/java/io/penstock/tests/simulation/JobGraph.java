package io.penstock.tests.simulation;

import io.penstock.backup.manifest.Manifest;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.Scopes;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Timings;
import io.penstock.sinks.dispatch.SinkConfig;
import io.penstock.sources.backup.BackupArchive;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.plan.Seed;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.plan.StoredCopy;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A job's graph, as a command plans it from the pipeline file. A failover runs the same one again. */
record JobGraph(SourceConfig source, SinkConfig sinks, int parallelism) {
    private static final Timings TIMINGS = new Timings(
            Duration.ofMillis(60), Duration.ofSeconds(1), Duration.ofMillis(30), Duration.ofMillis(100), Duration.ZERO);

    /** @param copies numbers the copies of tables */
    static JobGraph of(List<ModelScope> file, ModelEngine engine, boolean resumes, AtomicLong copies, Random random) {
        return of(
                file,
                engine,
                file.stream().map(scope -> scope.plan(resumes)).toList(),
                "lineage" + copies.incrementAndGet(),
                Map.of(),
                false,
                copies,
                random);
    }

    /** As {@code run --recopy} starts: without state, over sinks that may hold rows. */
    static JobGraph afresh(
            List<ModelScope> file, ModelEngine engine, String lineage, AtomicLong copies, Random random) {
        List<Scope> plans = file.stream()
                .map(scope -> scope.wanted().awaitingAll("it was asked for"))
                .toList();
        return of(file, engine, plans, lineage, Map.of(), true, copies, random);
    }

    /** A start without state, from those backups whose ends the source still has the log for. It claims their targets. Empty if there is none. */
    static Optional<JobGraph> fromBackups(List<ModelScope> file, ModelEngine engine, AtomicLong copies, Random random) {
        Map<ModelScope, Manifest> tips = new LinkedHashMap<>();
        file.stream()
                .filter(scope -> scope.backup != null)
                .forEach(scope -> scope.backup
                        .newest()
                        .filter(tip -> engine.hasLogFrom(tip.end().position()))
                        .ifPresent(tip -> tips.put(scope, tip)));
        if (tips.isEmpty()) {
            return Optional.empty();
        }
        String lineage = tips.values().iterator().next().origin().lineage();
        List<Scope> plans = narrowed(file.stream()
                .map(scope -> tips.containsKey(scope)
                        ? ScopeDefinition.parse(tips.get(scope).definition())
                                .resume(
                                        scope.wanted(ScopeDefinition.parse(
                                                tips.get(scope).definition())),
                                        true)
                                .awaitingLinked(table -> Optional.of("a backup lacks the links"))
                        : scope.wanted().awaitingAll(ScopeDefinition.NEW_TABLE))
                .toList());
        Map<ModelScope, Seed> seeds = new HashMap<>();
        for (ModelScope scope : tips.keySet()) {
            Scope planned = plans.get(file.indexOf(scope));
            seeds.put(scope, scope.seed(planned));
            Optional.ofNullable(scope.target).ifPresent(target -> target.claimAnew(lineage, planned));
        }
        return Optional.of(of(file, engine, plans, lineage, seeds, false, copies, random));
    }

    /** The oracle must know each family under the digest that its tables' ids give it. */
    private static Scopes reconciled(List<ModelScope> file, List<Scope> plans) {
        Scopes scopes = StoredIds.reconcile(
                new Scopes(file.stream().map(scope -> scope.id).toList(), plans));
        IntStream.range(0, file.size())
                .forEach(index -> file.get(index)
                        .promise
                        .noteEntry(file.get(index).entry(), scopes.get(index).wanted()));
        return scopes;
    }

    /** The log is decoded once, so no scope can start with a column that another has yet to hear of. */
    private static List<Scope> narrowed(List<Scope> plans) {
        return plans.stream()
                .map(scope -> {
                    Scope narrowed = scope;
                    for (TablePlan table : scope.tables()) {
                        int width = table.source().columns().size();
                        if (scope.isCopying(table.id())
                                || plans.stream()
                                        .anyMatch(other -> other.has(table.id())
                                                && other.table(table.id())
                                                                .source()
                                                                .columns()
                                                                .size()
                                                        < width)) {
                            narrowed = narrowed.awaiting(table.id(), "its backup cannot seed it");
                        }
                    }
                    return narrowed;
                })
                .toList();
    }

    private static JobGraph of(
            List<ModelScope> file,
            ModelEngine engine,
            List<Scope> plans,
            String lineage,
            Map<ModelScope, Seed> seeds,
            boolean afresh,
            AtomicLong copies,
            Random random) {
        Scopes scopes = reconciled(file, plans);
        SinkConfig sinks = new SinkConfig(
                IntStream.range(0, file.size())
                        .mapToObj(index -> file.get(index).sinks(scopes.get(index)))
                        .toList(),
                ModelPosition.FORMAT,
                lineage,
                TIMINGS,
                random.nextBoolean() ? 3000 : SinkConfig.DEFAULT_BACKLOG_BYTES);
        Map<Integer, StoredCopy> backups = new HashMap<>();
        for (ModelScope scope : file) {
            if (scope.backup != null) {
                backups.put(
                        file.indexOf(scope),
                        new StoredCopy(
                                BackupRows.from(scope.backup.access()),
                                seeds.get(scope),
                                new BackupArchive(scope.backup.access(), ModelPosition.FORMAT)));
            }
        }
        List<ModelScope> entries = List.copyOf(file);
        Reviser reviser = new Reviser() {
            @Override
            public boolean followsChanges() {
                return true;
            }

            @Override
            public boolean expectsNewTables(List<ScopeDefinition> known) {
                return known.stream().anyMatch(ScopeDefinition::hasLinks);
            }

            /** A cascade can start from a table that the log is not asked for, and that may have been renamed. */
            @Override
            public boolean hasNewTables(List<ScopeDefinition> known) {
                return IntStream.range(0, entries.size())
                        .anyMatch(index -> entries.get(index).wanted(known.get(index)).tables().stream()
                                .anyMatch(table -> known.get(index)
                                        .recordOf(table.name())
                                        .filter(stored -> stored.isFollowed() && !stored.hasChoiceOf(table))
                                        .isPresent()));
            }

            @Override
            public List<Scope> plan(List<ScopeDefinition> known) {
                long copy = copies.incrementAndGet();
                return reconciled(
                                entries,
                                IntStream.range(0, entries.size())
                                        .mapToObj(index -> {
                                            Scope wanted = entries.get(index).wanted(known.get(index));
                                            return known.get(index)
                                                    .expecting(wanted)
                                                    .resume(wanted, true)
                                                    .replanned(table -> table.fromCopy(copy));
                                        })
                                        .toList())
                        .all();
            }
        };
        return new JobGraph(
                new SourceConfig(
                        engine,
                        scopes,
                        sinks.scopes().stream()
                                .map(SinkConfig.ScopeSinks::progress)
                                .toList(),
                        backups,
                        reviser,
                        0,
                        afresh,
                        TIMINGS),
                sinks,
                1 + random.nextInt(5) / 2);
    }
}
