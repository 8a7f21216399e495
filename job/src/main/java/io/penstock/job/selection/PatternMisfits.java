package io.penstock.job.selection;

import static java.util.Objects.requireNonNull;

import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkText;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds links for the tables that lack a column of their pattern's filter. */
public final class PatternMisfits {
    private PatternMisfits() {}

    /** Returns an entry for each such table that a foreign key reaches, with the links that {@code related: true} would give it. */
    public static List<String> entriesFor(String name, List<TableRequest> entries, SourceAdmin source) {
        Choice choice = new Choice(entries, source, null, new Findings());
        List<TableRequest> filtered = choice.requests().stream()
                .filter(request -> request.pattern() != null && request.where() != null)
                .toList();
        if (filtered.isEmpty()) {
            return List.of();
        }
        Set<TableName> fitting = source.plan(filtered, new Findings()).stream()
                .map(TablePlan::name)
                .collect(Collectors.toSet());
        Map<TableName, TableRequest> misfits = new LinkedHashMap<>();
        filtered.forEach(request -> choice.tableOf(request)
                .filter(table -> !fitting.contains(table) && lacksColumn(request, source))
                .ifPresent(table -> misfits.put(
                        table,
                        new TableRequest(request.name(), null, request.columns(), request.exclude())
                                .with(Relations.RELATED))));
        if (misfits.isEmpty()) {
            return List.of();
        }
        Scope linked = TableSelection.plan(
                        name,
                        Stream.concat(entries.stream(), misfits.values().stream())
                                .toList(),
                        source,
                        null,
                        new Findings())
                .scope();
        LinkText text = LinkText.of(source);
        KeyGraph keys = KeyGraph.of(linked, source.links());
        return linked.tables().stream()
                .filter(table -> table.withoutCascadeLinks().isLinked() && misfits.containsKey(table.name()))
                .map(table -> LinkText.scalar(text.name(table.name())) + ": "
                        + text.entry(table, requireNonNull(misfits.get(table.name())), keys))
                .toList();
    }

    private static boolean lacksColumn(TableRequest request, SourceAdmin source) {
        Findings findings = new Findings();
        source.plan(List.of(new TableRequest(request.name(), request.where(), List.of(), List.of())), findings);
        return findings.problems().stream().anyMatch(problem -> problem.code() == ErrorCode.UNKNOWN_COLUMN);
    }
}
