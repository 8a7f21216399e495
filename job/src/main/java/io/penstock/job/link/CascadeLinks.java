package io.penstock.job.link;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.Findings;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Truth;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.UnloggedCascade;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives a scope's tables the links by which the linker follows the cascades that the log lacks. A cascade without such links has its table copied again. */
public final class CascadeLinks {
    private final Map<TableName, TablePlan> plans = new LinkedHashMap<>();
    private final LinkCatalog catalog;
    private final Comparisons comparisons;
    private final Set<Link> links = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    private CascadeLinks(List<TablePlan> tables, LinkCatalog catalog) {
        this.catalog = catalog;
        this.comparisons = new Comparisons(catalog);
        for (TablePlan table : tables) {
            plans.put(table.name(), table);
            Optional.ofNullable(table.membership())
                    .ifPresent(own -> links.addAll(own.family().links()));
        }
    }

    /** Takes plans that have their other links already, and warns of each cascade that still costs a copy. */
    public static List<TablePlan> add(List<TablePlan> tables, LinkCatalog catalog, Findings findings) {
        CascadeLinks planner = new CascadeLinks(tables, catalog);
        List<TablePlan> linked = tables;
        // A link needs its columns though they are not delivered, and another foreign key may change those.
        for (long needed = -1; needed < neededColumns(linked); ) {
            needed = neededColumns(linked);
            List<TablePlan> followed =
                    linked.stream().filter(table -> !table.copyOnly()).toList();
            planner.warnings.clear();
            // Planning the tables has reported any parent that cannot be read.
            new Findings().attempt(() -> planner.follow(catalog.unloggedCascades(followed)));
            linked = planner.linked(tables);
        }
        planner.warnings.forEach(findings::note);
        return linked;
    }

    private void follow(List<UnloggedCascade> cascades) {
        // A link stands for every foreign key between its columns and its parent, and a table can have two.
        Map<List<Object>, List<ForeignKey>> twins = cascades.stream()
                .map(UnloggedCascade::key)
                .distinct()
                .collect(Collectors.groupingBy(CascadeLinks::endsOf));
        for (UnloggedCascade cascade : cascades) {
            obstacleTo(cascade, requireNonNull(twins.get(endsOf(cascade.key()))))
                    .ifPresent(remedy -> warnings.add(
                            "Warning: %s can cascade to %s without a trace in the binlog, and each one has that table copied again. %s"
                                    .formatted(cascade.cause(), cascade.key().child(), remedy)));
        }
    }

    private static List<Object> endsOf(ForeignKey key) {
        return List.of(key.child(), Set.copyOf(key.columns()), key.parent());
    }

    /** Adds the cascade's links, or says what would let it have them. */
    private Optional<String> obstacleTo(UnloggedCascade cascade, List<ForeignKey> twins) {
        ForeignKey key = cascade.key();
        TablePlan child = requireNonNull(plans.get(key.child()));
        String columns = String.join(", ", key.columns());
        if (child.tracking() != Tracking.UNIQUE_KEY) {
            return Optional.of("To avoid that, give it a primary key or a NOT NULL unique key");
        } else if (twins.stream().anyMatch(twin -> mayEnterUnseen(child, twin))) {
            return Optional.of(
                    "To avoid that, let no generated column read %s, and no filter that can be true when that is NULL"
                            .formatted(columns));
        }
        List<Link.Pair> pairs =
                new Findings().find(() -> pairsOf(cascade, child)).orElse(List.of());
        if (pairs.isEmpty()) {
            return Optional.of(
                    "To avoid that, give %s the very type that it refers to in %s, and one that links can compare"
                            .formatted(columns, key.parent()));
        }
        Link down = new Link(
                key.onUpdate() == ForeignKey.Action.CASCADE ? Link.Kind.CASCADES_UPDATE : Link.Kind.CASCADES_DELETE,
                key.parent(),
                key.child(),
                pairs,
                false,
                key.columns().containsAll(keyOf(child)));
        links.add(down);
        return cascade.isDirect() ? Optional.empty() : obstacleToWatching(down, child);
    }

    private Optional<String> obstacleToWatching(Link down, TablePlan child) {
        TablePlan parent = plans.get(down.from());
        if (parent == null || parent.copyOnly()) {
            return Optional.of("To avoid that, follow %s too, with any filter".formatted(down.from()));
        }
        Set<String> referenced =
                down.fromSides().stream().map(side -> side.column().name()).collect(Collectors.toSet());
        if (parent.tracking() != Tracking.UNIQUE_KEY || !referenced.equals(keyOf(parent))) {
            return Optional.of(
                    "To avoid that, let its foreign key refer to the primary key of %s".formatted(down.from()));
        }
        Link up = new Link(
                Link.Kind.WATCHES,
                down.to(),
                down.from(),
                down.pairs().stream().map(Link.Pair::reversed).toList(),
                false,
                true);
        Findings refusals = new Findings();
        refusals.attempt(() -> catalog.check(up, child, parent));
        if (!refusals.problems().isEmpty()) {
            return Optional.of("To avoid that, shard it and %s by columns of its foreign key".formatted(down.from()));
        }
        links.add(up);
        return Optional.empty();
    }

    /** A planned parent's columns come from its plan, as those of its other links do. */
    private List<Link.Pair> pairsOf(UnloggedCascade cascade, TablePlan child) {
        TablePlan parent = plans.get(cascade.key().parent());
        List<Link.Pair> pairs = new ArrayList<>();
        for (Column referenced : cascade.referenced()) {
            pairs.add(comparisons.pair(
                    parent == null
                            ? referenced
                            : column(parent, referenced.name()).orElse(referenced),
                    column(child, cascade.key().columns().get(pairs.size())).orElseThrow()));
        }
        return pairs;
    }

    private List<TablePlan> linked(List<TablePlan> tables) {
        Map<TableName, Family> families = Family.byTable(List.copyOf(links));
        return tables.stream()
                .map(table -> {
                    Family family = families.get(table.name());
                    Membership own = table.membership();
                    return family == null
                            ? table
                            : table.linked(
                                    own == null
                                            ? new Membership(family, Membership.Start.ALL, null)
                                            : new Membership(family, own.start(), own.also(), own.ownership()));
                })
                .toList();
    }

    /** Returns whether the key can give NULL to a row outside the scope, and so bring it in. No query could find just those rows. */
    private static boolean mayEnterUnseen(TablePlan child, ForeignKey key) {
        List<ForeignKey.Action> actions = List.of(key.onDelete(), key.onUpdate());
        if (!actions.contains(ForeignKey.Action.SET_NULL)) {
            return false;
        }
        List<Integer> nulled = key.columns().stream()
                .map(child.source().columnNames()::indexOf)
                .toList();
        Row row = new Row(IntStream.range(0, child.source().columns().size())
                .mapToObj(place -> nulled.contains(place) ? Row.NULL : Row.ABSENT)
                .toArray(byte[][]::new));
        Membership membership = child.membership();
        return child.neededGeneratedColumns().stream().anyMatch(place -> isMadeFrom(child, place, nulled))
                || Stream.of(child.filter(), membership == null ? null : membership.also())
                        .anyMatch(filter -> filter != null
                                && !Collections.disjoint(filter.inputs(), nulled)
                                && mayHold(filter.condition(), row));
    }

    private static boolean isMadeFrom(TablePlan table, int place, List<Integer> inputs) {
        Column.Generation generation = table.source().columns().get(place).generation();
        return generation != null
                && generation.inputs().stream()
                        .anyMatch(
                                input -> inputs.contains(input) || (input < place && isMadeFrom(table, input, inputs)));
    }

    /** A term that is NULL keeps all that is joined to it by AND from being true, whatever the absent cells are. */
    private static boolean mayHold(Condition condition, Row row) {
        if (condition instanceof Condition.All all) {
            return all.terms().stream().allMatch(term -> mayHold(term, row));
        } else if (condition instanceof Condition.Any any) {
            return any.terms().stream().anyMatch(term -> mayHold(term, row));
        }
        Truth truth = condition.evaluate(row);
        return truth == Truth.TRUE || truth == Truth.UNDECIDED;
    }

    private static long neededColumns(List<TablePlan> tables) {
        return tables.stream()
                .mapToLong(table -> IntStream.range(0, table.source().columns().size())
                        .filter(table::needs)
                        .count())
                .sum();
    }

    private static Optional<Column> column(TablePlan table, String name) {
        return table.source().columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst();
    }

    private static Set<String> keyOf(TablePlan table) {
        return table.source().keyColumns().stream().map(Column::name).collect(Collectors.toSet());
    }
}
