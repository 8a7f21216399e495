package io.penstock.job.mask;

import static java.util.Objects.requireNonNull;

import io.penstock.functions.mask.MaskKey;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.Spelling;
import io.penstock.model.mask.Mask;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gives the tables of a scope their masks, once they have been planned from the catalog. A mask can reach into other tables, so they are planned together. */
public final class MaskPlanner {
    private final Scope scope;
    private final SourceAdmin source;
    private final Findings findings;
    private final Map<TableName, TableDraft> drafts = new LinkedHashMap<>();
    private final Map<TableRequest, List<TableName>> patterns;

    private final Function<TableName, List<TableRequest>> entriesOf;

    private MaskPlanner(
            Scope scope,
            Map<TableRequest, List<TableName>> patterns,
            Function<TableName, List<TableRequest>> entriesOf,
            SourceAdmin source,
            Findings findings) {
        this.entriesOf = entriesOf;
        this.scope = scope;
        this.patterns = patterns;
        this.source = source;
        this.findings = findings;
    }

    /**
     * A table that has a problem is missing from the result, so that nothing can deliver it unmasked.
     *
     * @param patterns the entries that are patterns, each with those of the scope's tables that it matches
     * @param entriesOf those that match any table of the source, also if they skip it, with its exact name first
     */
    public static Scope plan(
            Scope scope,
            Password key,
            Map<TableRequest, List<TableName>> patterns,
            Function<TableName, List<TableRequest>> entriesOf,
            SourceAdmin source,
            Forebears forebears,
            Findings findings) {
        return new MaskPlanner(scope, patterns, entriesOf, source, findings).plan(key, forebears);
    }

    private Scope plan(Password key, Forebears forebears) {
        LinkCatalog catalog = source.links();
        for (TablePlan table : scope.tables()) {
            List<TableRequest> matching = patterns.keySet().stream()
                    .filter(pattern -> requireNonNull(patterns.get(pattern)).contains(table.name()))
                    .toList();
            findings.attempt(
                    () -> drafts.put(table.name(), new TableDraft(table, matching, forebears, catalog::means)));
        }
        requireKnownNames();
        JoinedColumns joins = new JoinedColumns(scope.tables(), catalog);
        MaskSpread spread = new MaskSpread(drafts, joins, place -> askedFor(place, catalog));
        spread.apply(findings);
        drafts.values().forEach(table -> {
            findings.attempt(table::requireMasksOutlastRename);
            findings.attempt(table::hideDerived);
            findings.attempt(table::requireNoTradeOfNames);
        });
        spread.requireNoReferenceToDerived(findings);
        if (findings.problems().isEmpty()) {
            drafts.values().forEach(table -> table.notes().forEach(findings::note));
        }
        MaskFitter fitter = new MaskFitter(drafts.values(), joins, source);
        String fingerprint = findings.find(() -> MaskKey.of(key).fingerprint()).orElse("");
        List<TablePlan> plans = new ArrayList<>();
        for (TableDraft table : drafts.values()) {
            int problems = findings.problems().size();
            TablePlan masked = table.finish(fingerprint, fitter.fit(table.plan().name(), findings));
            if (findings.problems().size() == problems) {
                // An index that a migration has added since is built as a plain one, and is no reason to stop.
                if (table.isNewly(masked)) {
                    fitter.lossesOfUniqueness(masked.name()).forEach(findings::problem);
                }
                plans.add(masked);
            }
        }
        return new Scope(scope.name(), plans);
    }

    private Optional<Mask> askedFor(JoinedColumns.Place place, LinkCatalog catalog) {
        return entriesOf.apply(place.table()).stream()
                .flatMap(entry -> entry.masks().columns().entrySet().stream())
                .filter(mask -> mask.getKey().equals(place.column()) || catalog.means(mask.getKey(), place.column()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** A mistyped name would let its column through. A column that a pattern names need be in only one of its tables. */
    private void requireKnownNames() {
        for (TableDraft table : drafts.values()) {
            if (table.entry().pattern() == null) {
                requireKnownNames(
                        table.entry(), List.of(table), table.plan().name().toString());
            }
        }
        patterns.forEach((pattern, tables) -> {
            if (!tables.isEmpty() && drafts.keySet().containsAll(tables)) {
                requireKnownNames(
                        pattern,
                        tables.stream()
                                .map(table -> requireNonNull(drafts.get(table)))
                                .toList(),
                        "any table that %s takes".formatted(pattern.name()));
            }
        });
    }

    private void requireKnownNames(TableRequest entry, List<TableDraft> tables, String where) {
        List<String> columns = tables.stream()
                .flatMap(table -> table.plan().source().columnNames().stream())
                .distinct()
                .toList();
        Stream.concat(entry.masks().columns().keySet().stream(), entry.exclude().stream())
                .filter(typed -> tables.stream().noneMatch(table -> table.knows(typed)))
                .forEach(typed -> findings.problem(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Cannot find the column %s in %s.%s Correct `%s`."
                                .formatted(
                                        typed,
                                        where,
                                        Spelling.suggest(typed, columns),
                                        entry.exclude().contains(typed) ? "exclude" : "mask")));
    }
}
