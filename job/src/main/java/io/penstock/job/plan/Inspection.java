package io.penstock.job.plan;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Checks all of a pipeline's scopes, a few at a time, and holds what those checks share. */
final class Inspection {
    private static final int MAX_CONNECTIONS = 4;

    private final Pipeline pipeline;
    private final StartOptions options;
    private final Map<String, KnownScope> known;
    private final Set<String> written = ConcurrentHashMap.newKeySet();
    private final Map<List<?>, Map<Long, List<Feature>>> features = new ConcurrentHashMap<>();

    /** Takes the scopes that the state has, or none if they are not known. */
    Inspection(Pipeline pipeline, StartOptions options, List<KnownScope> known) {
        this.pipeline = pipeline;
        this.options = options;
        this.known = known.stream().collect(Collectors.toMap(KnownScope::name, scope -> scope));
    }

    Pipeline pipeline() {
        return pipeline;
    }

    StartOptions options() {
        return options;
    }

    /** The definitions are those of the backups that the start goes on from, by the scopes' stored names. */
    List<ScopeCheck> run(SourceAdmin source, Preflight.Start start, Map<String, ScopeDefinition> seeded) {
        ScopeCheck[] checks = new ScopeCheck[pipeline.scopes().size()];
        AtomicInteger next = new AtomicInteger();
        Consumer<SourceAdmin> work = connection -> {
            for (int index = next.getAndIncrement(); index < checks.length; index = next.getAndIncrement()) {
                checks[index] = ScopeCheck.of(this, pipeline.scopes().get(index), connection, start, seeded);
            }
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<CompletableFuture<Void>> others = new ArrayList<>();
            while (others.size() + 1 < Math.min(MAX_CONNECTIONS, checks.length)) {
                others.add(CompletableFuture.runAsync(
                        () -> {
                            try (SourceAdmin own = pipeline.sourceEngine().openAdmin()) {
                                work.accept(own);
                            }
                        },
                        threads));
            }
            work.accept(source);
            others.forEach(CompletableFuture::join);
        } catch (CompletionException e) {
            throw PenstockException.findIn(e).orElseThrow(() -> e);
        } finally {
            next.set(checks.length);
            threads.shutdown();
        }
        return List.of(checks);
    }

    /** Finds the stored name of a scope whose sinks cannot say. */
    String storedNameOf(PipelineScope block) {
        return StoredNames.among(known.keySet(), pipeline, block).orElse(block.name());
    }

    /** Returns whether the state is known to lack the scope. */
    boolean isNew(PipelineScope block) {
        return !known.isEmpty() && !known.containsKey(block.name());
    }

    /** Returns whether the state is known to lack the scope's target or its backup. One that it has, and that is empty now, was lost instead. */
    boolean lacksDestinationOf(PipelineScope block) {
        return isNew(block)
                || Optional.ofNullable(known.get(block.name()))
                        .filter(had -> had.lacksDestinationOf(block))
                        .isPresent();
    }

    /** Returns false if another table of the pipeline has that identity on its target. */
    boolean reserve(String identity) {
        return written.add(identity);
    }

    /** Features do not depend on the filters, so scopes with the same tables share one look at the catalog. */
    Map<Long, List<Feature>> featuresOf(List<TablePlan> tables, Blueprint.Level level, SourceAdmin source) {
        return features.computeIfAbsent(
                tables.stream()
                        .map(table -> List.of(level, table.id(), table.copyOnly(), table.source(), table.output()))
                        .toList(),
                first -> source.features(tables, level));
    }
}
