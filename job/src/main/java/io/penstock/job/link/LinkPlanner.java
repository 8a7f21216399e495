package io.penstock.job.link;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Column;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import io.penstock.model.table.LinkRequest;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.admin.LinkCatalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Gives planned tables their links, both those that are written and those that come from the foreign keys. */
public final class LinkPlanner {
    private final Map<TableName, TableRequest> entries;
    private final Map<TableName, TablePlan> plans;
    private final KeyGraph keys;
    private final LinkCatalog catalog;
    private final Comparisons comparisons;
    private final List<Problem> problems = new ArrayList<>();
    private final Set<Join> joins = new LinkedHashSet<>();
    private final Map<Join, Boolean> trustAsWritten = new HashMap<>();

    /**
     * Why some link cannot be had.
     *
     * @param tables it would go away without the first of these, and may without another
     */
    public record Problem(List<TableName> tables, PenstockException cause) {}

    /** With any problem, the plans are fit only to be shown. */
    public record Result(List<TablePlan> plans, List<Problem> problems) {}

    /** Takes the plans of the scope's tables, but for those that have a problem of their own. */
    public LinkPlanner(
            Map<TableName, TableRequest> entries, Map<TableName, TablePlan> plans, KeyGraph keys, LinkCatalog catalog) {
        this.entries = entries;
        this.plans = plans;
        this.keys = keys;
        this.catalog = catalog;
        this.comparisons = new Comparisons(catalog);
    }

    /** Must be called only once. */
    public Result plan(Reach reach, WrittenLinks written) {
        // A mistyped name cuts off the related tables behind it, which is no further problem.
        boolean mistyped = plans.keySet().stream()
                .flatMap(table -> entry(table).relations().links().stream())
                .anyMatch(written::namesNoTable);
        Predicate<TableName> taken = table -> reach.takes(table) || (mistyped && entries.containsKey(table));
        plans.values().forEach(table -> addWritten(table, taken, written));
        addDerived(reach);
        List<Link> links = new ArrayList<>();
        joins.forEach(join -> attempt(List.of(join.to(), join.from()), () -> links.add(link(join))));
        Map<TableName, Family> families = Family.byTable(links);
        List<TablePlan> all = new ArrayList<>();
        boolean whole = problems.isEmpty()
                && entries.keySet().stream().filter(reach::takes).allMatch(plans::containsKey);
        for (TablePlan table : plans.values()) {
            Family family = families.get(table.name());
            if (family != null) {
                attempt(List.of(table.name()), () -> all.add(table.linked(membership(table, family))));
            } else if (entry(table.name()).relations().isEmpty()
                    || (whole && entry(table.name()).where() != null)) {
                all.add(table);
            } else if (whole) {
                problems.add(new Problem(List.of(table.name()), followsNothing(table.name())));
            }
        }
        if (whole && problems.isEmpty()) {
            families.values().stream().distinct().forEach(this::requireStart);
        }
        return new Result(all, problems);
    }

    private void addWritten(TablePlan table, Predicate<TableName> taken, WrittenLinks written) {
        for (LinkRequest link : entry(table.name()).relations().links()) {
            attempt(List.of(table.name()), () -> {
                TablePlan other = plans.get(written.otherEnd(table.name(), link, taken));
                if (other != null) {
                    requireKey(table);
                    requireKey(other);
                    Join join = written.join(table, link, other);
                    joins.add(join);
                    if (Boolean.TRUE.equals(link.trust()) && !keys.canBeTrusted(join)) {
                        throw new PenstockException(
                                ErrorCode.BAD_PIPELINE_FILE,
                                "Cannot trust the link from %s to %s: a new row of %1$s can join older rows, which would be missed. Take `trust` out; it is for a link from a parent's unique key down to its children."
                                        .formatted(join.from(), join.to()));
                    } else if (link.trust() != null) {
                        trustAsWritten.merge(join, link.trust(), Boolean::logicalAnd);
                    }
                }
            });
        }
    }

    private void addDerived(Reach reach) {
        Set<Join> idle = new LinkedHashSet<>();
        for (Join join : reach.joins()) {
            if (plans.containsKey(join.from())
                    && plans.containsKey(join.to())
                    && joins.add(join)
                    && join.kind() == Link.Kind.REFERENCED_BY) {
                idle.add(join);
            }
        }
        // A reference that has to stay is a way into its parent, whose own references may then have to stay too.
        Map<TableName, List<Join>> into = joins.stream().collect(Collectors.groupingBy(Join::to));
        for (boolean changed = true; changed; ) {
            changed = idle.removeIf(reference -> !addsNothing(
                    reference,
                    into.getOrDefault(reference.from(), List.of()).stream()
                            .filter(join -> !idle.contains(join))
                            .toList()));
        }
        joins.removeAll(idle);
    }

    /** If following this very key is the child's only way in, the parent of each of its rows is in already. */
    private boolean addsNothing(Join reference, List<Join> waysIntoChild) {
        return waysIntoChild.equals(List.of(reference.reversed(Link.Kind.FOLLOWS)))
                && entry(reference.from()).relations().also() == null
                && keys.of(reference.to()).isUnique(reference.toColumns());
    }

    private Link link(Join join) {
        TablePlan from = requireNonNull(plans.get(join.from()));
        TablePlan to = requireNonNull(plans.get(join.to()));
        List<Link.Pair> pairs = join.columns().stream()
                .map(names -> pair(join, column(from, names.from()), column(to, names.to())))
                .toList();
        List<String> asIndexed = pairs.stream()
                .filter(comparisons::keepsRuleOfTo)
                .map(pair -> pair.to().column().name())
                .toList();
        boolean trusted = trustAsWritten.getOrDefault(
                join,
                keys.runsDownValidatedKey(join)
                        && pairs.stream().map(Link.Pair::reversed).allMatch(comparisons::keepsRuleOfTo));
        Link link = new Link(
                join.kind(),
                join.from(),
                join.to(),
                pairs,
                trusted,
                keys.of(join.to()).isUnique(asIndexed));
        catalog.check(link, from, to);
        return link;
    }

    private Link.Pair pair(Join join, Column from, Column to) {
        try {
            return comparisons.pair(from, to);
        } catch (PenstockException e) {
            throw e.code().retryable()
                    ? e
                    : e.withRemedy("The link is `%s` of %s."
                            .formatted(LinkText.keyOf(join.kind()) + ": " + join.from(), join.to()));
        }
    }

    private static Column column(TablePlan table, String name) {
        int place = table.source().columnNames().indexOf(name);
        if (place < 0) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "Cannot find the column %s in %s, though a foreign key names it. Correct the key, and run again."
                            .formatted(name, table.name()));
        }
        return table.source().columns().get(place);
    }

    private Membership membership(TablePlan table, Family family) {
        String also = entry(table.name()).relations().also();
        return new Membership(family, startOf(table.name()), also == null ? null : catalog.filter(table, also));
    }

    private Membership.Start startOf(TableName table) {
        TableRequest entry = entry(table);
        if (entry.relations().also() != null) {
            return Membership.Start.SOME;
        }
        boolean whereDecides = entry.where() != null
                ? !entry.relations().has(Link.Kind.FOLLOWS)
                : entry.relations().isEmpty();
        return whereDecides ? Membership.Start.ALL : Membership.Start.NONE;
    }

    private void requireStart(Family family) {
        if (family.tables().stream().allMatch(table -> startOf(table) == Membership.Start.NONE)) {
            problems.add(new Problem(
                    family.tables(),
                    new PenstockException(
                            ErrorCode.BAD_PIPELINE_FILE,
                            "Cannot take any row of %s: each gets rows only through its links, and none has a row to start from. Give one a `where` and no `follows`, or an `also`."
                                    .formatted(family.tables().stream()
                                            .map(TableName::toString)
                                            .collect(joining(", "))))));
        }
    }

    private static void requireKey(TablePlan table) {
        if (table.tracking() != Tracking.UNIQUE_KEY && table.tracking() != Tracking.ONCE_WITHOUT_KEY) {
            throw new PenstockException(
                    ErrorCode.NO_USABLE_KEY,
                    "Cannot link %s: %s, or remove its links."
                            .formatted(
                                    table.name(),
                                    table.copyOnly()
                                            ? "it is copy-only, and linked tables are kept current. Follow it by a primary key"
                                            : "the source does not enforce its key. Add a primary key or a NOT NULL unique key"));
        }
    }

    /** Without a link, the table would be taken whole. */
    private static PenstockException followsNothing(TableName table) {
        return new PenstockException(
                ErrorCode.BAD_PIPELINE_FILE,
                "Cannot use the `also` of %s: no foreign key gives it a table to follow. Write the filter as `where`."
                        .formatted(table));
    }

    private void attempt(List<TableName> tables, Runnable step) {
        Findings own = new Findings();
        own.attempt(step, entry(tables.get(0))::explain);
        own.problems().forEach(problem -> problems.add(new Problem(tables, problem)));
    }

    private TableRequest entry(TableName table) {
        return requireNonNull(entries.get(table));
    }
}
