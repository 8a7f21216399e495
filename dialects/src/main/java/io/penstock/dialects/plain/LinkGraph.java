package io.penstock.dialects.plain;

import static java.util.Objects.requireNonNull;

import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sets of rows from which one linked table's rows in scope are made, and the steps by which one set adds to another. A link is one step or two, however many
 * paths lead through it.
 */
final class LinkGraph {
    /** Which rows of a table are meant. */
    enum Role {
        BELONGS,
        IN_SCOPE
    }

    /** The values that those rows have in some columns, which are mostly the key. */
    record Node(TablePlan table, Role role, List<Column> columns) {
        /** Returns whether it has the table's own rows, and not only the values that they offer to a link. */
        boolean holdsKeys() {
            return columns.equals(keyOf(table));
        }
    }

    /** Without a link, the rows stay those of the same table. */
    record Step(Node from, @Nullable Link link) {}

    private final Map<TableName, TablePlan> plans = new HashMap<>();
    private final Map<Node, Set<Step>> stepsInto = new LinkedHashMap<>();
    private final Node goal;

    LinkGraph(Scope scope, TableName table, Role role) {
        scope.wanted().tables().forEach(plan -> plans.put(plan.name(), plan));
        goal = role == Role.IN_SCOPE ? inScope(table) : belonging(table);
    }

    Node goal() {
        return goal;
    }

    List<Node> nodes() {
        return List.copyOf(stepsInto.keySet());
    }

    Set<Step> into(Node node) {
        return requireNonNull(stepsInto.get(node));
    }

    /** Returns the nodes that are on a cycle together, or else alone. Each group comes after those that add to it. */
    List<List<Node>> components() {
        Map<Set<Node>, List<Node>> bySources = new LinkedHashMap<>();
        nodes().forEach(node -> bySources
                .computeIfAbsent(sourcesOf(node), any -> new ArrayList<>())
                .add(node));
        return bySources.entrySet().stream()
                .sorted(Comparator.comparingInt(group -> group.getKey().size()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The node itself is among its sources. */
    private Set<Node> sourcesOf(Node node) {
        Set<Node> reached = new HashSet<>(Set.of(node));
        for (Deque<Node> left = new ArrayDeque<>(reached); !left.isEmpty(); ) {
            into(left.remove()).stream().map(Step::from).filter(reached::add).forEach(left::add);
        }
        return reached;
    }

    private Node inScope(TableName table) {
        List<Link> references = linksInto(table, Link.Kind.REFERENCED_BY);
        if (references.isEmpty()) {
            return belonging(table);
        }
        return node(table, Role.IN_SCOPE, steps -> {
            steps.add(new Step(belonging(table), null));
            references.forEach(link -> steps.add(along(link, inScope(link.from()))));
        });
    }

    private Node belonging(TableName table) {
        return node(table, Role.BELONGS, steps -> {
            if (membershipOf(table).start() != Membership.Start.ALL) {
                linksInto(table, Link.Kind.FOLLOWS).forEach(link -> steps.add(along(link, belonging(link.from()))));
            }
        });
    }

    /** Where both sides can repeat a value, it is joined once, and not once for each row that offers it. */
    private Step along(Link link, Node from) {
        List<Column> columns =
                link.fromSides().stream().map(Link.Side::column).distinct().toList();
        // Values that are one to their column may be two to a comparison that converts them.
        if (link.unique()
                || columns.stream()
                        .map(Column::name)
                        .toList()
                        .containsAll(from.columns().stream().map(Column::name).toList())
                || link.fromSides().stream().anyMatch(side -> !side.compared().equals(Link.Wrapper.NONE))) {
            return new Step(from, link);
        }
        Node offered = new Node(from.table(), from.role(), columns);
        stepsInto.put(offered, Set.of(new Step(from, null)));
        return new Step(offered, link);
    }

    private Node node(TableName table, Role role, Consumer<Set<Step>> filler) {
        Node node = new Node(planOf(table), role, keyOf(planOf(table)));
        Set<Step> steps = new LinkedHashSet<>();
        if (stepsInto.putIfAbsent(node, steps) == null) {
            filler.accept(steps);
        }
        return node;
    }

    /** Of a table without a key, a set holds all that its links compare, so that no step has to find its rows again. */
    private static List<Column> keyOf(TablePlan table) {
        return !table.source().key().isEmpty()
                ? table.source().keyColumns()
                : requireNonNull(table.membership()).sidesOf(table.name()).stream()
                        .map(Link.Side::column)
                        .distinct()
                        .toList();
    }

    private List<Link> linksInto(TableName table, Link.Kind kind) {
        return membershipOf(table).family().into(table).stream()
                .filter(link -> link.kind() == kind)
                .toList();
    }

    private Membership membershipOf(TableName table) {
        return requireNonNull(planOf(table).membership());
    }

    private TablePlan planOf(TableName table) {
        return requireNonNull(plans.get(table), "a linked table is not in the scope");
    }
}
