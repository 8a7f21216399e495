package io.penstock.tests.simulation;

import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import io.penstock.model.time.Timings;
import io.penstock.sinks.dispatch.SinkConfig;
import io.penstock.sources.backup.BackupArchive;
import io.penstock.sources.backup.BackupRows;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.plan.SourceConfig;
import io.penstock.sources.plan.StoredCopy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A job's graph, as a command plans it from the pipeline file. A failover runs the same one again. */
record JobGraph(SourceConfig source, SinkConfig sinks, int parallelism) {
    private static final Timings TIMINGS =
            new Timings(Duration.ofMillis(60), Duration.ofSeconds(1), Duration.ofMillis(30), Duration.ofMillis(100));

    /** @param copies numbers the copies of tables */
    static JobGraph of(List<ModelScope> file, ModelEngine engine, boolean resumes, AtomicLong copies, Random random) {
        Scopes scopes = new Scopes(
                file.stream().map(scope -> scope.id).toList(),
                file.stream().map(scope -> scope.plan(resumes)).toList());
        SinkConfig sinks = new SinkConfig(
                IntStream.range(0, file.size())
                        .mapToObj(index -> file.get(index).sinks(scopes.get(index)))
                        .toList(),
                ModelPosition.FORMAT,
                "lineage" + copies.incrementAndGet(),
                TIMINGS,
                random.nextBoolean() ? 3000 : SinkConfig.DEFAULT_BACKLOG_BYTES);
        Map<Integer, StoredCopy> backups = new HashMap<>();
        for (ModelScope scope : file) {
            if (scope.backup != null) {
                backups.put(
                        file.indexOf(scope),
                        new StoredCopy(
                                BackupRows.from(scope.backup.access()),
                                null,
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
            public List<Scope> plan(List<ScopeDefinition> known) {
                long copy = copies.incrementAndGet();
                return IntStream.range(0, entries.size())
                        .mapToObj(index -> known.get(index)
                                .resume(entries.get(index).wanted(), true)
                                .replanned(table -> table.fromCopy(copy)))
                        .toList();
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
                        false,
                        TIMINGS),
                sinks,
                1 + random.nextInt(5) / 2);
    }
}
