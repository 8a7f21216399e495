package io.penstock.job.selection;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.NameRules;
import java.util.List;

/** An entry under {@code tables}, and the source's tables that it matches. */
record Rule(TableRequest entry, NamePattern pattern, List<TableName> matches) {
    static Rule of(TableRequest entry, NameRules naming, List<TableName> tables) {
        NamePattern pattern = new NamePattern(entry.name(), naming);
        return new Rule(entry, pattern, pattern.matchesAmong(tables));
    }

    /**
     * Decides which of the rules that match a table applies: its exact name, else the narrowest pattern. Of patterns that only overlap, one that skips wins,
     * and the others must agree.
     */
    static Rule decide(TableName table, List<Rule> matching) {
        List<Rule> exact =
                matching.stream().filter(rule -> rule.pattern.isExact()).toList();
        List<Rule> narrowest = !exact.isEmpty()
                ? exact
                : matching.stream()
                        .filter(rule -> matching.stream().noneMatch(other -> other.isNarrowerThan(rule)))
                        .toList();
        Rule first = narrowest.get(0);
        if (exact.size() > 1) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot tell what to do with %s: both %s and %s name it. List only one."
                            .formatted(
                                    table,
                                    first.entry.name(),
                                    exact.get(1).entry.name()));
        }
        for (Rule rule : narrowest) {
            if (rule.skips()) {
                return rule;
            }
        }
        for (Rule other : narrowest) {
            if (!other.entry.named("").equals(first.entry.named(""))) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot tell what to do with %s: the patterns %s and %s both match it, and neither is the narrower. Give it an entry of its own."
                                .formatted(table, first.entry.name(), other.entry.name()));
            }
        }
        return first;
    }

    boolean skips() {
        return entry.mode() == TableRequest.Mode.SKIP;
    }

    boolean takesAllRows() {
        return entry.where() == null && entry.relations().isEmpty();
    }

    /** Returns whether the entry names one table to take, which the source then looks for itself. */
    boolean takesOneTable() {
        return pattern.isExact() && !skips();
    }

    /** A mistyped skip would let a table through, so that is refused too. Another schema's table of that name is no misspelling. */
    PenstockException matchesNothing(List<TableName> tables) {
        return new PenstockException(
                ErrorCode.UNKNOWN_TABLE,
                "Cannot find a table that matches %s on the source.%s Correct or remove it. Views and partitions never match, and a name without a schema is in the default one."
                        .formatted(
                                entry.name(),
                                pattern.isExact()
                                        ? Spelling.suggest(
                                                entry.name(),
                                                tables.stream()
                                                        .map(table ->
                                                                entry.name().contains(".")
                                                                                || entry.name()
                                                                                        .equals(table.name())
                                                                        ? table.toString()
                                                                        : table.name())
                                                        .toList())
                                        : ""));
    }

    private boolean isNarrowerThan(Rule other) {
        return other.pattern.covers(pattern) && !pattern.covers(other.pattern);
    }
}
