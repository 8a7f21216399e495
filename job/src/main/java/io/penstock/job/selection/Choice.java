package io.penstock.job.selection;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.job.link.LinkText;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Ancestor;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which entry applies to each of the source's tables today. */
final class Choice {
    private static final int MAX_NAMES = 20;

    private final List<TableRequest> requests = new ArrayList<>();
    private final Map<TableRequest, TableName> found = new HashMap<>();
    private final Map<TableName, TableRequest> newcomers = new LinkedHashMap<>();
    private final Map<TableName, PenstockException> leftOut = new LinkedHashMap<>();
    private final List<TableName> keyless = new ArrayList<>();
    private final List<TableName> skipped = new ArrayList<>();
    private final List<TableName> unfiltered = new ArrayList<>();
    private final List<TableRequest> entries;
    private final SourceAdmin source;
    private final @Nullable ScopeDefinition known;
    private final ScopeDefinition past;
    private final Findings findings;
    private List<TableName> tables = List.of();

    Choice(List<TableRequest> entries, SourceAdmin source, @Nullable ScopeDefinition known, Findings findings) {
        this.entries = entries;
        this.source = source;
        this.known = known;
        this.past = pastOf(entries);
        this.findings = findings;
        if (hasPatterns(entries)
                || hasLinks(entries)
                || entries.stream().anyMatch(entry -> entry.mode() == TableRequest.Mode.SKIP)) {
            choose(entries);
        } else {
            requests.addAll(entries);
        }
    }

    static boolean hasPatterns(List<TableRequest> entries) {
        return entries.stream().anyMatch(entry -> NamePattern.isPattern(entry.name()));
    }

    static boolean hasLinks(List<TableRequest> entries) {
        return entries.stream().anyMatch(entry -> !entry.relations().isEmpty());
    }

    /** Returns null unless the entries' scope has masks. */
    static @Nullable Password maskKeyOf(List<TableRequest> entries) {
        return entries.isEmpty() ? null : entries.get(0).masks().key();
    }

    /** See {@link MaskRequest#past}. */
    static ScopeDefinition pastOf(List<TableRequest> entries) {
        return ScopeDefinition.parse(
                entries.isEmpty() ? "" : entries.get(0).masks().past());
    }

    List<TableRequest> entries() {
        return entries;
    }

    /** Returns all of the source's tables, if the entries have a pattern, a link or a skip. */
    List<TableName> tables() {
        return tables;
    }

    /** Returns the requests for the tables that are not new to the scope, or that an entry names. */
    List<TableRequest> requests() {
        return requests;
    }

    /** Returns empty for a name that is not among the {@link #tables}, such as a partition's. */
    Optional<TableName> tableOf(TableRequest request) {
        return Optional.ofNullable(found.get(request));
    }

    /** Returns the tables that a pattern has come to match since the first start. */
    Map<TableName, TableRequest> newcomers() {
        return newcomers;
    }

    void forgetNewcomers() {
        newcomers.clear();
    }

    Map<TableName, PenstockException> leftOut() {
        return leftOut;
    }

    void leaveOut(TableName newcomer, PenstockException problem) {
        leftOut.putIfAbsent(newcomer, problem);
    }

    /** Leaves out tables that links would reach if they had a key. */
    void leaveOutKeyless(List<TableName> tables) {
        keyless.addAll(tables);
    }

    /** Returns a sentence for each table that the entries ask for and that cannot be synced. */
    Map<TableName, String> unsynced() {
        Map<TableName, String> sentences = new LinkedHashMap<>();
        leftOut.forEach((table, problem) ->
                sentences.put(table, "Not synced: the new table %s. %s".formatted(table, problem.getMessage())));
        keyless.forEach(table -> sentences.put(
                table,
                "Not synced: the table %s. Links reach it, but it has no primary key or NOT NULL unique key. Give it one, or an entry of its own with a filter, `%2$s: {copy-only: true}` or `%2$s: {skip: true}`."
                        .formatted(table, keyOf(table))));
        return sentences;
    }

    private String keyOf(TableName table) {
        return LinkText.scalar(LinkText.of(source).name(table));
    }

    /** Each new table is planned by itself, and left out if it has a problem. */
    List<TablePlan> planNewcomers(String scope, Predicate<TableName> wanted) {
        List<TablePlan> plans = new ArrayList<>();
        for (TableName table : newcomers.keySet().stream().filter(wanted).toList()) {
            Findings own = new Findings();
            Scope alone = new Scope(scope, source.plan(List.of(requireNonNull(newcomers.get(table))), own));
            if (holdsBackTables() && alone.tables().stream().noneMatch(this::hasHadUnderOtherName)) {
                leaveOut(
                        table,
                        new PenstockException(
                                ErrorCode.PIPELINE_CHANGED,
                                "It is held back, because the pipeline has masks. Give it an entry of its own, with its masks, or leave it out with `%s: {skip: true}`."
                                        .formatted(keyOf(table))));
                continue;
            }
            if (!TableRequest.areOnce(entries)) {
                source.checkAdmission(alone.followed().awaitingAll(ScopeDefinition.NEW_TABLE), own);
            }
            own.problems().stream()
                    .findFirst()
                    .ifPresentOrElse(problem -> leaveOut(table, problem), () -> plans.addAll(alone.tables()));
        }
        return plans;
    }

    /** Every table is new to a scope that has just been added to the file. */
    private boolean holdsBackTables() {
        return maskKeyOf(entries) != null && (past.hasBegun() || (known != null && known.hasBegun()));
    }

    private boolean hasHadUnderOtherName(TablePlan table) {
        return (known != null && Ancestor.of(table, known).isPresent())
                || Ancestor.of(table, past).isPresent();
    }

    static void note(Collection<TableName> tables, String template, Findings findings) {
        if (!tables.isEmpty()) {
            findings.note(template.formatted(
                    tables.stream().limit(MAX_NAMES).map(Object::toString).collect(joining(", "))
                            + (tables.size() > MAX_NAMES ? " and %d more".formatted(tables.size() - MAX_NAMES) : "")));
        }
    }

    private void choose(List<TableRequest> entries) {
        tables = source.tables();
        NameRules naming = source.naming();
        List<Rule> rules =
                entries.stream().map(entry -> Rule.of(entry, naming, tables)).toList();
        Map<TableName, List<Rule>> byTable = new LinkedHashMap<>();
        for (Rule rule : rules) {
            rule.matches()
                    .forEach(table -> byTable.computeIfAbsent(table, first -> new ArrayList<>())
                            .add(rule));
            if (rule.takesOneTable()
                    && rule.matches().isEmpty()
                    && !rule.entry().relations().isEmpty()) {
                findings.problem(rule.matchesNothing(tables));
            } else if (rule.takesOneTable()) {
                requests.add(rule.entry());
                rule.matches().forEach(table -> found.put(rule.entry(), table));
            } else if (rule.matches().isEmpty() && known == null) {
                findings.problem(rule.matchesNothing(tables));
            } else if (rule.matches().isEmpty()) {
                findings.note("No table matches %s. Check its spelling"
                        .formatted(rule.entry().name()));
            }
        }
        byTable.forEach((table, matching) -> findings.attempt(() -> choose(table, matching)));
        if (known == null && requests.isEmpty() && findings.problems().isEmpty()) {
            findings.problem(
                    ErrorCode.BAD_PIPELINE_FILE,
                    newcomers.isEmpty()
                            ? "Cannot start: every table is skipped. Leave at least one."
                            : "Cannot start: every table is held back, because the pipeline has masks. Name one in the file.");
        }
        note(skipped, "Skip: %s", findings);
        note(
                unfiltered,
                "Copied whole: %s. An entry of its own has no filter, so the pattern's filter or links do not apply",
                findings);
    }

    private void choose(TableName table, List<Rule> matching) {
        boolean isNew = known != null ? known.recordOf(table).isEmpty() : past.hasBegun() && !past.hasHad(table);
        Rule rule;
        try {
            rule = Rule.decide(table, matching);
        } catch (PenstockException e) {
            if (!isNew) {
                throw e;
            }
            leaveOut(table, e);
            return;
        }
        if (rule.skips()) {
            skipped.add(table);
            return;
        } else if (!rule.takesOneTable() && isNew) {
            newcomers.put(table, rule.entry().forMatch(source.sqlName(table)));
        } else if (!rule.takesOneTable()) {
            TableRequest request = rule.entry().forMatch(source.sqlName(table));
            requests.add(request);
            found.put(request, table);
        }
        if (rule.takesAllRows() && matching.stream().anyMatch(other -> !other.takesAllRows())) {
            unfiltered.add(table);
        }
    }
}
