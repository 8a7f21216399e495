package io.penstock.job.selection;

import static java.util.stream.Collectors.joining;

import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The tables that a scope's entries mean today, with their patterns matched against the source's catalog. */
public final class TableSelection {
    private static final int MAX_NAMES = 20;

    private final List<TableRequest> requests = new ArrayList<>();
    private final Map<TableName, TableRequest> newcomers = new LinkedHashMap<>();
    private final Map<TableName, PenstockException> leftOut = new LinkedHashMap<>();
    private final List<TableName> skipped = new ArrayList<>();
    private final List<TableName> unfiltered = new ArrayList<>();
    private final SourceAdmin source;
    private final @Nullable ScopeDefinition known;
    private final Findings findings;

    /**
     * A scope's tables as the source has them today.
     *
     * @param complete whether every one could be planned, but for those left out
     * @param leftOut what keeps out each table that a pattern has come to match since the first start
     */
    public record Plan(Scope scope, boolean complete, Map<TableName, PenstockException> leftOut) {}

    private TableSelection(
            List<TableRequest> entries, SourceAdmin source, @Nullable ScopeDefinition known, Findings findings) {
        this.source = source;
        this.known = known;
        this.findings = findings;
        if (hasPatterns(entries) || entries.stream().anyMatch(entry -> entry.mode() == TableRequest.Mode.SKIP)) {
            choose(entries);
        } else {
            requests.addAll(entries);
        }
    }

    /** What is known of the scope is null at its first start. After that, a table that comes under a pattern is no reason to stop. */
    public static Plan plan(
            String name,
            List<TableRequest> entries,
            SourceAdmin source,
            @Nullable ScopeDefinition known,
            Findings findings) {
        int earlierProblems = findings.problems().size();
        TableSelection selection = new TableSelection(entries, source, known, findings);
        boolean allChosen = findings.problems().size() == earlierProblems;
        List<TablePlan> plans = new ArrayList<>(source.plan(selection.requests, findings));
        boolean complete = allChosen && plans.size() == selection.requests.size();
        plans.addAll(selection.planNewcomers(name));
        selection.leftOut.forEach((table, problem) -> findings.note(describeLeftOut(table, problem)));
        return new Plan(new Scope(name, plans), complete, selection.leftOut);
    }

    /** The scope of a pipeline that has started, as it was copied. Throws its first problem. */
    public static Scope scopeOf(PipelineScope block, SourceAdmin source, ScopeDefinition copied) {
        Findings findings = new Findings();
        List<TablePlan> plans =
                source.plan(new TableSelection(block.tables(), source, copied, findings).requests, findings);
        findings.throwFirstProblem();
        return copied.narrow(new Scope(block.name(), plans));
    }

    /** Only the tables that a pattern has come to match. */
    public static Plan newcomers(String name, List<TableRequest> entries, SourceAdmin source, ScopeDefinition known) {
        TableSelection selection = new TableSelection(entries, source, known, new Findings());
        return new Plan(new Scope(name, selection.planNewcomers(name)), true, selection.leftOut);
    }

    public static boolean hasPatterns(List<TableRequest> entries) {
        return entries.stream().anyMatch(entry -> NamePattern.isPattern(entry.name()));
    }

    /** Those of the scope's tables that a name or a pattern means, as the file would read it. */
    public static List<TableName> named(String typed, SourceAdmin source, Scope scope) {
        return new NamePattern(typed, source.naming())
                .matchesAmong(scope.tables().stream().map(TablePlan::name).toList());
    }

    /** Whether an entry that does not skip its tables means one of these. */
    public static boolean takesAnyOf(List<TableRequest> entries, SourceAdmin source, List<TableName> tables) {
        NameRules naming = source.naming();
        return entries.stream()
                .anyMatch(entry -> entry.mode() != TableRequest.Mode.SKIP
                        && !new NamePattern(entry.name(), naming)
                                .matchesAmong(tables)
                                .isEmpty());
    }

    /** What every command says of such a table. */
    public static String describeLeftOut(TableName table, PenstockException problem) {
        return "Not synced: the new table %s. %s".formatted(table, problem.getMessage());
    }

    private List<TablePlan> planNewcomers(String name) {
        List<TablePlan> plans = new ArrayList<>();
        newcomers.forEach((table, request) -> {
            Findings own = new Findings();
            Scope alone = new Scope(name, source.plan(List.of(request), own));
            source.checkAdmission(alone.followed().awaitingAll(ScopeDefinition.NEW_TABLE), own);
            own.problems().stream()
                    .findFirst()
                    .ifPresentOrElse(problem -> leftOut.put(table, problem), () -> plans.addAll(alone.tables()));
        });
        return plans;
    }

    private void choose(List<TableRequest> entries) {
        List<TableName> tables = source.tables();
        NameRules naming = source.naming();
        List<Rule> rules =
                entries.stream().map(entry -> Rule.of(entry, naming, tables)).toList();
        Map<TableName, List<Rule>> byTable = new LinkedHashMap<>();
        for (Rule rule : rules) {
            rule.matches()
                    .forEach(table -> byTable.computeIfAbsent(table, first -> new ArrayList<>())
                            .add(rule));
            if (rule.takesOneTable()) {
                requests.add(rule.entry());
            } else if (rule.matches().isEmpty() && known == null) {
                findings.problem(rule.matchesNothing(tables));
            } else if (rule.matches().isEmpty()) {
                findings.note("No table matches %s. Check its spelling"
                        .formatted(rule.entry().name()));
            }
        }
        byTable.forEach((table, matching) -> findings.attempt(() -> choose(table, matching)));

        if (known == null && requests.isEmpty() && findings.problems().isEmpty()) {
            findings.problem(ErrorCode.BAD_PIPELINE_FILE, "Cannot start: every table is skipped. Leave at least one.");
        }
        note(skipped, "Skip: %s");
        note(unfiltered, "Copied whole: %s, whose entry has no filter and takes the place of a pattern that has one");
    }

    private void choose(TableName table, List<Rule> matching) {
        boolean isNew = known != null && known.recordOf(table).isEmpty();
        Rule rule;
        try {
            rule = Rule.decide(table, matching);
        } catch (PenstockException e) {
            if (!isNew) {
                throw e;
            }
            leftOut.put(table, e);
            return;
        }

        if (rule.skips()) {
            skipped.add(table);
            return;
        } else if (!rule.takesOneTable() && isNew) {
            newcomers.put(table, rule.entry().forMatch(source.sqlName(table)));
        } else if (!rule.takesOneTable()) {
            requests.add(rule.entry().forMatch(source.sqlName(table)));
        }
        if (rule.entry().where() == null
                && matching.stream().anyMatch(other -> other.entry().where() != null)) {
            unfiltered.add(table);
        }
    }

    private void note(List<TableName> tables, String template) {
        if (!tables.isEmpty()) {
            findings.note(template.formatted(
                    tables.stream().limit(MAX_NAMES).map(Object::toString).collect(joining(", "))
                            + (tables.size() > MAX_NAMES ? " and %d more".formatted(tables.size() - MAX_NAMES) : "")));
        }
    }
}
