package io.penstock.job.selection;

import io.penstock.model.error.Findings;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.Reviser;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a running pipeline's tables from its file's entries and the source's catalog. */
public final class SourceReviser implements Reviser {
    public static final String ASKED_FOR = "--recopy asked for it";

    private static final long serialVersionUID = 1L;

    private final SourceEngine engine;
    private final List<ScopeRequest> scopes;
    private final boolean followsChanges;
    private final UnsyncedNews news = new UnsyncedNews();
    private final LinkWatch links = new LinkWatch(news);

    /**
     * What the file and the command line want of one scope.
     *
     * @param create null if it has no target
     * @param hasBackup whether it has a backup, which keeps all of the structure
     * @param newestCopy of any table that its sinks held when the job was submitted
     * @param recopied the tables that are to have a newer copy than that
     */
    public record ScopeRequest(
            String name,
            List<TableRequest> entries,
            Blueprint.@Nullable Level create,
            boolean hasBackup,
            long newestCopy,
            Map<TableName, String> recopied)
            implements Serializable {}

    public SourceReviser(SourceEngine engine, List<ScopeRequest> scopes, boolean followsChanges) {
        this.engine = engine;
        this.scopes = scopes;
        this.followsChanges = followsChanges;
    }

    @Override
    public boolean followsChanges() {
        return followsChanges;
    }

    @Override
    public ScopeDefinition requested(int scope, ScopeDefinition known) {
        ScopeRequest request = scopes.get(scope);
        ScopeDefinition marked = known;
        for (Map.Entry<TableName, String> table : request.recopied().entrySet()) {
            if (known.recordOf(table.getKey())
                    .filter(stored -> stored.copy() <= request.newestCopy())
                    .isPresent()) {
                marked = marked.outdating(table.getKey().toString(), table.getValue());
            }
        }
        return marked;
    }

    @Override
    public List<Scope> plan(List<ScopeDefinition> known) {
        try (SourceAdmin source = engine.openAdmin()) {
            return IntStream.range(0, scopes.size())
                    .mapToObj(place -> plan(scopes.get(place), known.get(place), source))
                    .toList();
        }
    }

    @Override
    public boolean expectsNewTables(List<ScopeDefinition> known) {
        return known.stream().anyMatch(ScopeDefinition::hasLinks)
                || scopes.stream()
                        .anyMatch(
                                request -> Choice.hasPatterns(request.entries()) || Choice.hasLinks(request.entries()));
    }

    @Override
    public boolean hasNewTables(List<ScopeDefinition> known) {
        try (SourceAdmin source = engine.openAdmin()) {
            return IntStream.range(0, scopes.size())
                    .anyMatch(place -> hasChanged(scopes.get(place), known.get(place), source));
        }
    }

    @Override
    public Blueprint blueprint(int scope, List<TablePlan> tables) {
        Blueprint.Level level = scopes.get(scope).create();
        if (level == null) {
            return Blueprint.KEYS_ONLY;
        }
        try (SourceAdmin source = engine.openAdmin()) {
            return new Blueprint(level, source.features(tables, level));
        }
    }

    @Override
    public boolean hasStructure() {
        return scopes.stream().anyMatch(scope -> scope.create() != null || scope.hasBackup());
    }

    @Override
    public Reading structure(List<TablePlan> tables) {
        try (SourceAdmin source = engine.openAdmin()) {
            Position before = source.now();
            Map<Long, List<Feature>> features = source.features(
                    tables,
                    scopes.stream()
                            .flatMap(scope ->
                                    Stream.ofNullable(scope.hasBackup() ? Blueprint.Level.FULL : scope.create()))
                            .max(Comparator.naturalOrder())
                            .orElseThrow());
            return new Reading(
                    before,
                    new Blueprint(Blueprint.Level.FULL, features, source.now().text()));
        }
    }

    /** Returns today's tables, as a scope that goes on from what is known of it. */
    public static Scope resume(Scope wanted, ScopeDefinition known, boolean followsDdl, SourceAdmin source) {
        Set<TableName> vanished = new HashSet<>(known.leftBy(wanted));
        if (!vanished.isEmpty()) {
            source.tables().forEach(vanished::remove);
        }
        Scope scope = known.resume(wanted, followsDdl);
        return new Scope(
                scope.name(),
                scope.tables(),
                scope.awaited().stream()
                        .map(table -> known.hasHad(table.plan().name())
                                ? table
                                : new Scope.Awaited(table.plan(), table.reason(), List.copyOf(vanished)))
                        .toList(),
                scope.copying());
    }

    private boolean hasChanged(ScopeRequest request, ScopeDefinition known, SourceAdmin source) {
        if (Choice.hasLinks(request.entries())) {
            return links.hasChanged(request.name(), request.entries(), source, known);
        }
        TableSelection.Plan newcomers = TableSelection.newcomers(request.name(), request.entries(), source, known);
        news.tell(request.name(), newcomers.leftOut());
        return !newcomers.scope().tables().isEmpty()
                || (known.hasLinks() && links.haveCascadesChanged(request.name(), request.entries(), source, known));
    }

    private Scope plan(ScopeRequest request, ScopeDefinition known, SourceAdmin source) {
        Findings findings = new Findings();
        Scope wanted = TableSelection.plan(request.name(), request.entries(), source, known, findings)
                .scope();
        findings.throwFirstProblem();
        Scope scope = resume(wanted, known.expecting(wanted), followsChanges, source);
        // A sink can hold a copy that no checkpoint knows of, and the clock keeps this one from taking its name.
        long copy = Math.max(Math.max(known.newestCopy(), request.newestCopy()) + 1, System.currentTimeMillis());
        return scope.replanned(table -> table.fromCopy(copy));
    }
}
