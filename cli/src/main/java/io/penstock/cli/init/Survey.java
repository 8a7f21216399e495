package io.penstock.cli.init;

import static java.util.stream.Collectors.joining;

import io.penstock.job.link.LinkText;
import io.penstock.job.mask.MaskAdvice;
import io.penstock.model.error.Counts;
import io.penstock.model.error.Findings;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What can be done with each of a database's tables as it stands.
 *
 * @param problems those that are not about one table, such as the server's settings
 */
public record Survey(List<Table> tables, List<String> problems) {

    /**
     * One table of the database.
     *
     * @param name as short as the source still reads it
     * @param remark its key and size, or why it cannot be followed
     * @param masks for its columns that look personal; null if none does
     */
    public record Table(
            TableName table,
            String name,
            TableRequest.Mode mode,
            String remark,
            @Nullable String masks) {}

    /** Where schemas are databases, only the URL's is looked at. */
    public static Survey of(SourceAdmin source) {
        NameRules naming = source.naming();
        List<TableName> tables = source.tables().stream()
                .filter(table -> table.isInDefaultSchema() || !naming.schemasAreDatabases())
                .toList();
        Findings ofAll = new Findings();
        Map<TableName, TablePlan> followed = plan(source, tables, TableRequest.Mode.FOLLOW, ofAll);
        List<TableName> others =
                tables.stream().filter(table -> !followed.containsKey(table)).toList();
        Map<TableName, TablePlan> copied = plan(source, others, TableRequest.Mode.COPY_ONLY, new Findings());
        // A table without a filter has one problem at most, and those of the tables come first.
        Deque<String> problems = ofAll.problems().stream()
                .map(problem -> String.valueOf(problem.getMessage()))
                .collect(Collectors.toCollection(ArrayDeque::new));
        LinkText text = new LinkText(naming, source::sqlName);
        List<Table> entries = new ArrayList<>();
        for (TableName table : tables) {
            TablePlan plan = followed.get(table);
            String name = text.name(table);
            String masks = Optional.ofNullable(followed.getOrDefault(table, copied.get(table)))
                    .flatMap(MaskAdvice::suggestion)
                    .orElse(null);
            entries.add(
                    plan != null
                            ? new Table(table, name, TableRequest.Mode.FOLLOW, describe(source, plan), masks)
                            : new Table(
                                    table,
                                    name,
                                    copied.containsKey(table) ? TableRequest.Mode.COPY_ONLY : TableRequest.Mode.SKIP,
                                    problems.remove(),
                                    masks));
        }
        return new Survey(entries, List.copyOf(problems));
    }

    private static Map<TableName, TablePlan> plan(
            SourceAdmin source, List<TableName> tables, TableRequest.Mode mode, Findings findings) {
        List<TableRequest> requests = tables.stream()
                .map(table ->
                        new TableRequest(source.sqlName(table), null, List.of(), List.of(), List.of(), mode, null))
                .toList();
        return source.plan(requests, findings).stream().collect(Collectors.toMap(TablePlan::name, plan -> plan));
    }

    private static String describe(SourceAdmin source, TablePlan plan) {
        OptionalLong rows = source.estimateRows(plan);
        return plan.source().keyColumns().stream().map(Column::name).collect(joining(", ", "key (", ")"))
                + (rows.isEmpty() ? "" : ", an estimated " + Counts.of(rows.getAsLong(), "row"));
    }
}
