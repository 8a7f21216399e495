package io.penstock.tests.simulation;

import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What one version of a scope's entry means: its filters and its links. It is the oracle for linked tables, and works their rows out from the whole database.
 *
 * @param also by table, the filter of its starting rows, should it follow another
 * @param onlyReferred the tables that have no starting rows, should they follow none
 */
record ModelLinks(
        Map<String, String> filters,
        List<Choice> choices,
        Map<String, String> also,
        Set<String> onlyReferred,
        ModelReferences references) {
    /** A link along a reference, from the parent if it goes down. */
    record Choice(ModelReferences.Reference reference, Link.Kind kind, boolean goesDown) {
        String from() {
            return goesDown ? reference.parent() : reference.child();
        }

        String to() {
            return goesDown ? reference.child() : reference.parent();
        }

        List<String> fromColumns() {
            return goesDown ? reference.referenced() : reference.columns();
        }

        List<String> toColumns() {
            return goesDown ? reference.columns() : reference.referenced();
        }
    }

    static ModelLinks none(ModelReferences references) {
        return new ModelLinks(Map.of(), List.of(), Map.of(), Set.of(), references);
    }

    static ModelLinks choose(ModelReferences references, Random random) {
        List<Choice> choices = new ArrayList<>();
        boolean followsCascades = random.nextInt(8) > 0;
        int reluctance = random.nextInt(6) == 0 ? 100 : 10;
        for (ModelReferences.Reference reference : references.all) {
            Map.of(
                            6,
                            new Choice(reference, Link.Kind.FOLLOWS, true),
                            2,
                            new Choice(reference, Link.Kind.FOLLOWS, false),
                            4,
                            new Choice(reference, Link.Kind.REFERENCED_BY, false))
                    .entrySet()
                    .stream()
                    .sorted(Map.Entry.comparingByKey())
                    .filter(chance -> random.nextInt(reluctance) < chance.getKey())
                    .forEach(chance -> choices.add(chance.getValue()));
            if (reference.cascades() && followsCascades) {
                boolean updates = reference.rule() == ModelReferences.Rule.CASCADE_UPDATES;
                choices.add(
                        new Choice(reference, updates ? Link.Kind.CASCADES_UPDATE : Link.Kind.CASCADES_DELETE, true));
                if (references.all.stream()
                        .anyMatch(above -> above.cascades() && above.child().equals(reference.parent()))) {
                    choices.add(new Choice(reference, Link.Kind.WATCHES, false));
                }
            }
        }
        Map<String, String> also = new TreeMap<>();
        Set<String> onlyReferred = new TreeSet<>();
        for (String table : ModelDatabase.TABLES) {
            if (table.equals("a") || random.nextInt(5) == 0) {
                also.put(table, ModelTable.anyFilter(random));
            } else if (random.nextBoolean()) {
                onlyReferred.add(table);
            }
        }
        return new ModelLinks(Map.of(), choices, also, onlyReferred, references);
    }

    /** For a scope with these tables. */
    ModelLinks among(Map<String, String> tables) {
        return new ModelLinks(
                new TreeMap<>(tables),
                choices.stream()
                        .filter(link -> tables.containsKey(link.to())
                                && (link.kind().cascades() || tables.containsKey(link.from())))
                        .toList(),
                also,
                onlyReferred,
                references);
    }

    List<TablePlan> plans(Map<String, ModelTable> tables, ModelNames names) {
        Map<TableName, Family> families = Family.byTable(
                choices.stream().map(choice -> linkOf(choice, tables, names)).toList());
        return filters.entrySet().stream()
                .map(entry -> {
                    ModelTable table = tables.get(entry.getKey());
                    TablePlan plan = table.plan(names, entry.getValue());
                    Family family = families.get(plan.name());
                    Membership.Start start = startOf(table.name());
                    return family == null
                            ? plan
                            : plan.linked(new Membership(
                                    family,
                                    start,
                                    start == Membership.Start.SOME
                                            ? table.plan(names, also.get(table.name()))
                                                    .filter()
                                            : null));
                })
                .toList();
    }

    /** The least solution, by table. */
    Map<String, Set<Map<String, String>>> select(Map<String, ModelTable> tables) {
        Map<String, Set<Map<String, String>>> found = new TreeMap<>();
        filters.forEach((table, filter) -> found.put(
                table,
                tables.get(table).select(filter).stream()
                        .filter(row -> startOf(table) != Membership.Start.NONE
                                && ModelTable.matches(
                                        startOf(table) == Membership.Start.SOME ? also.get(table) : null, row))
                        .collect(Collectors.toCollection(HashSet::new))));
        for (Link.Kind kind : List.of(Link.Kind.FOLLOWS, Link.Kind.REFERENCED_BY)) {
            for (boolean grows = true; grows; ) {
                grows = false;
                for (Choice link : choices) {
                    if (link.kind() == kind) {
                        Set<List<Integer>> offered = found.get(link.from()).stream()
                                .map(row -> ModelReferences.valueOf(row, link.fromColumns()))
                                .filter(Objects::nonNull)
                                .collect(Collectors.toSet());
                        grows |= found.get(link.to())
                                .addAll(tables
                                        .get(link.to())
                                        .select(kind == Link.Kind.FOLLOWS ? filters.get(link.to()) : null)
                                        .stream()
                                        .filter(row -> offered.contains(ModelReferences.valueOf(row, link.toColumns())))
                                        .toList());
                    }
                }
            }
        }
        return found;
    }

    @Override
    public String toString() {
        return filters + (choices.isEmpty() ? "" : " %s also %s referred %s".formatted(choices, also, onlyReferred));
    }

    private Membership.Start startOf(String table) {
        Predicate<Link.Kind> has = kind -> choices.stream()
                .anyMatch(link -> link.kind() == kind && link.to().equals(table));
        if (has.test(Link.Kind.FOLLOWS)) {
            return also.containsKey(table) ? Membership.Start.SOME : Membership.Start.NONE;
        }
        return has.test(Link.Kind.REFERENCED_BY) && onlyReferred.contains(table)
                ? Membership.Start.NONE
                : Membership.Start.ALL;
    }

    private Link linkOf(Choice choice, Map<String, ModelTable> tables, ModelNames names) {
        BiFunction<String, String, Link.Side> side = (table, column) -> new Link.Side(
                tables.get(table).describe().get(tables.get(table).columns().indexOf(column)),
                Link.Wrapper.NONE,
                references.hasSpellings ? new Link.Wrapper("abs(", ")") : null);
        return new Link(
                choice.kind(),
                names.of(choice.from()),
                names.of(choice.to()),
                IntStream.range(0, choice.toColumns().size())
                        .mapToObj(index -> new Link.Pair(
                                side.apply(choice.from(), choice.fromColumns().get(index)),
                                side.apply(choice.to(), choice.toColumns().get(index)),
                                Link.Form.BYTES))
                        .toList(),
                choice.kind() == Link.Kind.FOLLOWS
                        && choice.goesDown()
                        && choice.reference().rule() != ModelReferences.Rule.NONE,
                choice.toColumns().contains(ModelTable.KEY));
    }
}
