package io.penstock.job.selection;

import io.penstock.job.link.CascadeLinks;
import io.penstock.job.mask.Forebears;
import io.penstock.job.mask.MaskPlanner;
import io.penstock.job.pipeline.PipelineScope;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.StoredIds;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables that a scope's entries mean today, with their patterns matched against the source's catalog, and their links. */
public final class TableSelection {
    /**
     * A scope's tables as the source has them today.
     *
     * @param complete whether every one could be planned, but for those left out
     * @param leftOut a sentence for each table that the entries ask for and that cannot be synced
     */
    public record Plan(Scope scope, boolean complete, Map<TableName, String> leftOut) {}

    private TableSelection() {}

    /** What is known of the scope is null at its first start. After that, a table that comes under a pattern is no reason to stop. */
    public static Plan plan(
            String name,
            List<TableRequest> entries,
            SourceAdmin source,
            @Nullable ScopeDefinition known,
            Findings findings) {
        int earlierProblems = findings.problems().size();
        Choice choice = new Choice(entries, source, known, findings);
        boolean allChosen = findings.problems().size() == earlierProblems;
        List<TablePlan> plans = new ArrayList<>();
        boolean complete;
        if (Choice.hasLinks(entries)) {
            LinkedSelection selection = new LinkedSelection(name, choice, source, known);
            plans.addAll(selection.plan(findings));
            complete = selection.isComplete();
        } else {
            plans.addAll(source.plan(choice.requests(), findings));
            complete = plans.size() == choice.requests().size();
            plans.addAll(choice.planNewcomers(name, table -> true));
        }
        refuseClashes(plans, choice, findings);
        choice.unsynced().values().forEach(findings::note);
        boolean readsLog = !TableRequest.areOnce(entries);
        Scope scope = new Scope(name, readsLog ? CascadeLinks.add(plans, source.links(), findings) : plans);
        int problemsOfTables = findings.problems().size();
        Scope masked = masked(known == null ? scope : StoredIds.giveTo(scope, known), entries, source, known, findings);
        if (readsLog) {
            source.describeLog(masked.followed().tables(), findings);
        }
        return new Plan(
                masked, allChosen && complete && findings.problems().size() == problemsOfTables, choice.unsynced());
    }

    private static Scope masked(
            Scope scope,
            List<TableRequest> entries,
            SourceAdmin source,
            @Nullable ScopeDefinition known,
            Findings findings) {
        Password key = Choice.maskKeyOf(entries);
        if (key == null) {
            return scope;
        }
        Map<TableRequest, List<TableName>> patterns = new LinkedHashMap<>();
        entries.stream()
                .filter(entry -> NamePattern.isPattern(entry.name()) && entry.mode() != TableRequest.Mode.SKIP)
                .filter(entry ->
                        !entry.masks().columns().isEmpty() || !entry.exclude().isEmpty())
                .forEach(entry -> patterns.put(entry, named(entry.name(), source, scope)));
        NameRules naming = source.naming();
        List<TableRequest> masking = entries.stream()
                .filter(entry -> !entry.masks().columns().isEmpty())
                .sorted(Comparator.comparing(entry -> NamePattern.isPattern(entry.name())))
                .toList();
        Function<TableName, List<TableRequest>> entriesOf = table -> masking.stream()
                .filter(entry -> !new NamePattern(entry.name(), naming)
                        .matchesAmong(List.of(table))
                        .isEmpty())
                .toList();
        return MaskPlanner.plan(
                scope, key, patterns, entriesOf, source, new Forebears(known, Choice.pastOf(entries)), findings);
    }

    /** A newcomer gives way to the table that has its name on the target, unless others are linked to it. */
    private static void refuseClashes(List<TablePlan> plans, Choice choice, Findings findings) {
        Map<TableName, String> clashes = TargetNames.clashes(plans.stream()
                .sorted(Comparator.comparing(table -> choice.newcomers().containsKey(table.name())))
                .toList());
        clashes.forEach((table, clash) -> {
            PenstockException problem = new PenstockException(ErrorCode.BAD_PIPELINE_FILE, clash);
            if (choice.newcomers().containsKey(table)
                    && plans.removeIf(plan -> plan.name().equals(table) && !plan.isLinked())) {
                choice.leaveOut(table, problem);
            } else {
                findings.problem(problem);
            }
        });
    }

    /** Returns the scope of a pipeline that has started, as it was copied. Throws its first problem. */
    public static Scope scopeOf(PipelineScope block, SourceAdmin source, ScopeDefinition copied) {
        Findings findings = new Findings();
        Choice choice = new Choice(block.tables(), source, copied, findings);
        choice.forgetNewcomers();
        List<TablePlan> plans = Choice.hasLinks(block.tables())
                ? new LinkedSelection(block.name(), choice, source, copied).plan(findings)
                : source.plan(choice.requests(), findings);
        findings.throwFirstProblem();
        Scope scope = masked(
                StoredIds.giveTo(new Scope(block.name(), CascadeLinks.add(plans, source.links(), findings)), copied),
                block.tables(),
                source,
                copied,
                findings);
        findings.throwFirstProblem();
        return copied.narrow(scope);
    }

    /** Plans only the tables that a pattern has come to match, or a link to reach. */
    public static Plan newcomers(String name, List<TableRequest> entries, SourceAdmin source, ScopeDefinition known) {
        Choice choice = new Choice(entries, source, known, new Findings());
        List<TablePlan> plans = !Choice.hasLinks(entries)
                ? choice.planNewcomers(name, table -> true)
                : new LinkedSelection(name, choice, source, known).planNewcomers();
        Set<TableName> taken = plans.isEmpty() ? Set.of() : known.targetNames();
        if (plans.stream().anyMatch(table -> taken.contains(table.targetName().qualified(TableName.PUBLIC)))
                || !TargetNames.clashes(plans).isEmpty()) {
            // Only the whole plan shows whether the table that has such a name is still there.
            Plan whole = plan(name, entries, source, known, new Findings());
            return new Plan(
                    whole.scope().only(table -> choice.newcomers().containsKey(table.name())), true, whole.leftOut());
        }
        return new Plan(new Scope(name, plans), true, choice.unsynced());
    }

    /** Returns a sentence for each table that the entries ask for and that the scope does not have, also if a job could take it in. */
    public static Map<TableName, String> unsynced(
            String name, List<TableRequest> entries, SourceAdmin source, ScopeDefinition known) {
        Plan news = newcomers(name, entries, source, known);
        Map<TableName, String> sentences = new LinkedHashMap<>(news.leftOut());
        news.scope()
                .tables()
                .forEach(table -> sentences.put(
                        table.name(),
                        "Not synced: the new table %s. The job has yet to take it in.".formatted(table.name())));
        return sentences;
    }

    /** Returns those of the scope's tables that a name or a pattern means, as the file would read it. */
    public static List<TableName> named(String typed, SourceAdmin source, Scope scope) {
        return new NamePattern(typed, source.naming())
                .matchesAmong(scope.tables().stream().map(TablePlan::name).toList());
    }

    /** Returns whether an entry that does not skip its tables means one of these. */
    public static boolean takesAnyOf(List<TableRequest> entries, SourceAdmin source, List<TableName> tables) {
        NameRules naming = source.naming();
        return entries.stream()
                .anyMatch(entry -> entry.mode() != TableRequest.Mode.SKIP
                        && !new NamePattern(entry.name(), naming)
                                .matchesAmong(tables)
                                .isEmpty());
    }
}
