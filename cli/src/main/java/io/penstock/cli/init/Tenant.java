package io.penstock.cli.init;

import io.penstock.cli.common.Arguments;
import io.penstock.job.link.KeyGraph;
import io.penstock.job.link.LinkText;
import io.penstock.job.link.OwnershipAdvice;
import io.penstock.job.selection.TableSelection;
import io.penstock.model.error.Findings;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rows that are related to some starting ones, as entries with their links written out.
 *
 * @param entries the key and the value, in YAML, for each table that is reached, with the starting ones first
 * @param warnings of links that may take the wrong rows
 */
public record Tenant(Map<String, String> entries, List<String> warnings, List<Survey.Table> leftOut) {
    private static final Pattern ROOT = Pattern.compile("((?:\"[^\"]*+\"|`[^`]*+`|[^:\"`])++):(.++)", Pattern.DOTALL);

    static TableRequest root(String typed) {
        Matcher root = ROOT.matcher(typed.strip());
        if (!root.matches()) {
            throw Arguments.wrong(
                    "Cannot read --root %s. Write a table, a colon and its filter, as in \"tenants: id = 42\"."
                            .formatted(typed));
        }
        return new TableRequest(root.group(1).strip(), root.group(2).strip(), List.of(), List.of());
    }

    /** Links the tables as {@code related: true} would, without those that cannot be followed. */
    static Tenant of(List<TableRequest> roots, Survey survey, SourceAdmin source) {
        List<TableRequest> requests = new ArrayList<>(roots);
        survey.tables().stream()
                .filter(table -> table.mode() != TableRequest.Mode.FOLLOW
                        && !TableSelection.takesAnyOf(roots, source, List.of(table.table())))
                .forEach(table -> requests.add(new TableRequest(
                        table.name(), null, List.of(), List.of(), List.of(), TableRequest.Mode.SKIP, null)));
        TableRequest rest = new TableRequest(
                        source.naming().schemasAreDatabases() ? "*" : "*.*", null, List.of(), List.of())
                .with(Relations.RELATED);
        requests.add(rest);
        Findings findings = new Findings();
        TableSelection.Plan plan = TableSelection.plan("init", requests, source, null, findings);
        if (!plan.complete()) {
            findings.throwAllProblems();
        }
        LinkText text = LinkText.of(source);
        KeyGraph keys = KeyGraph.of(plan.scope(), source.links());
        Map<String, String> entries = new LinkedHashMap<>();
        plan.scope()
                .tables()
                .forEach(table -> entries.put(LinkText.scalar(text.name(table.name())), text.entry(table, rest, keys)));
        return new Tenant(
                entries,
                new OwnershipAdvice(plan.scope(), keys, text).notes().toList(),
                survey.tables().stream()
                        .filter(table -> !plan.scope().has(table.table()))
                        .toList());
    }
}
