package io.penstock.job.tables;

import static java.util.stream.Collectors.joining;

import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.ErrorCode;
import io.penstock.model.Findings;
import io.penstock.model.PenstockException;
import io.penstock.model.table.Scope;
import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.Naming;
import io.penstock.sources.engine.SourceAdmin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The tables that a pipeline file means today, with its patterns matched against the source's catalog. */
public final class TableSelection {
    private static final int MAX_NAMES = 20;

    private final List<TableRequest> requests = new ArrayList<>();
    private final List<TableName> newTables = new ArrayList<>();
    private final List<TableName> skipped = new ArrayList<>();
    private final List<TableName> unfiltered = new ArrayList<>();
    private final Set<String> unlisted = new TreeSet<>();
    private final SourceAdmin source;
    private final @Nullable ScopeDefinition copied;
    private final Findings findings;

    private TableSelection(SourceAdmin source, @Nullable ScopeDefinition copied, Findings findings) {
        this.source = source;
        this.copied = copied;
        this.findings = findings;
    }

    /** Once a pipeline has started, its patterns choose only among the tables that it has copied; before that, those are null. */
    public static TableSelection of(
            Pipeline pipeline, SourceAdmin source, @Nullable ScopeDefinition copied, Findings findings) {
        TableSelection selection = new TableSelection(source, copied, findings);
        if (hasPatterns(pipeline)
                || pipeline.tables().stream().anyMatch(entry -> entry.mode() == TableRequest.Mode.SKIP)) {
            selection.choose(pipeline.tables());
        } else {
            selection.requests.addAll(pipeline.tables());
        }
        return selection;
    }

    /** The scope of a pipeline that has started, as it was copied. Throws its first problem. */
    public static Scope scopeOf(Pipeline pipeline, SourceAdmin source, ScopeDefinition copied) {
        Findings findings = new Findings();
        List<TablePlan> plans =
                source.plan(of(pipeline, source, copied, findings).requests(), findings);
        findings.throwFirstProblem();
        return copied.narrow(new Scope(pipeline.name(), plans));
    }

    /** Those that a pattern would take at a first start, and that the pipeline has not copied. */
    public static List<TableName> newTablesOf(Pipeline pipeline, SourceAdmin source, ScopeDefinition copied) {
        return of(pipeline, source, copied, new Findings()).newTables();
    }

    public static boolean hasPatterns(Pipeline pipeline) {
        return pipeline.tables().stream().anyMatch(entry -> NamePattern.isPattern(entry.name()));
    }

    /** What every command says of new tables. */
    public static String describeNew(List<?> tables) {
        return "Not synced: %s, which a pattern matches now but did not at the copy. Give each `skip: true`, or start over to take it in."
                .formatted(listed(tables));
    }

    /** One for each table, by its exact name. */
    public List<TableRequest> requests() {
        return List.copyOf(requests);
    }

    public List<TableName> newTables() {
        return List.copyOf(newTables);
    }

    /** The copied tables that the scope lacks because the source no longer has them, which is no edit of the file. */
    public List<PenstockException> droppedFrom(Scope scope) {
        Set<String> planned = ScopeDefinition.of(scope).tableNames();
        return unlisted.stream()
                .filter(table -> !planned.contains(table))
                .map(table -> ScopeDefinition.schemaChanged(table, "it was dropped or renamed"))
                .toList();
    }

    private void choose(List<TableRequest> entries) {
        List<TableName> tables = source.tables();
        Naming naming = source.naming();
        List<Rule> rules =
                entries.stream().map(entry -> Rule.of(entry, naming, tables)).toList();
        Map<TableName, List<Rule>> byTable = new LinkedHashMap<>();
        for (Rule rule : rules) {
            rule.matches()
                    .forEach(table -> byTable.computeIfAbsent(table, first -> new ArrayList<>())
                            .add(rule));
            if (rule.takesOneTable()) {
                requests.add(rule.entry());
            } else if (rule.matches().isEmpty() && copied == null) {
                findings.problem(rule.matchesNothing(tables));
            }
        }
        byTable.forEach((table, matching) -> findings.attempt(() -> choose(table, matching)));
        if (copied != null) {
            unlisted.addAll(copied.tableNames());
            tables.forEach(table -> unlisted.remove(table.toString()));
        } else if (requests.isEmpty() && findings.problems().isEmpty()) {
            findings.problem(ErrorCode.BAD_PIPELINE_FILE, "Cannot start: every table is skipped. Leave at least one.");
        }
        note(skipped, "Skip: %s");
        note(unfiltered, "Copied whole: %s, whose entry has no filter and takes the place of a pattern that has one");
        if (!newTables.isEmpty()) {
            findings.note(describeNew(newTables));
        }
    }

    private void choose(TableName table, List<Rule> matching) {
        boolean isNew = copied != null && !copied.tableNames().contains(table.toString());
        Rule rule;
        try {
            rule = Rule.decide(table, matching);
        } catch (PenstockException e) {
            if (!isNew) {
                throw e;
            }
            newTables.add(table);
            return;
        }
        if (rule.skips()) {
            skipped.add(table);
        } else if (isNew && !rule.takesOneTable()) {
            newTables.add(table);
        } else {
            if (!rule.takesOneTable()) {
                requests.add(rule.entry().forMatch(source.sqlName(table)));
            }
            if (rule.entry().where() == null
                    && matching.stream().anyMatch(other -> other.entry().where() != null)) {
                unfiltered.add(table);
            }
        }
    }

    private void note(List<TableName> tables, String template) {
        if (!tables.isEmpty()) {
            findings.note(template.formatted(listed(tables)));
        }
    }

    private static String listed(List<?> tables) {
        return tables.stream().limit(MAX_NAMES).map(Object::toString).collect(joining(", "))
                + (tables.size() > MAX_NAMES ? " and %d more".formatted(tables.size() - MAX_NAMES) : "");
    }
}
