package io.penstock.dialects.plain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.plain.LinkGraph.Node;
import io.penstock.dialects.plain.LinkGraph.Step;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says in a source's own SQL which rows of a linked table are in its scope. The sets of a {@link LinkGraph} are gathered in common table expressions, whose rows have
 * a set's number and then its values, in slots that the sets share. The server works outward from the starting rows, so the cost follows the scope.
 */
public final class MembershipSql {
    /** What differs between servers. */
    public interface Dialect {
        /** Returns whether an expression is worked out only once, however many others read it. If not, one must hold all the sets. */
        boolean sharesExpressions();

        /** Joins a table to the rows that have been found. */
        String join();

        /** Columns of one kind can share a slot. */
        String slotKind(Column column);

        /** Returns a NULL that gives a slot the type for that column. */
        String blank(TableName table, Column column);

        /** Makes a slot's value of a column's, or of NULL. */
        String store(String value);

        /** Makes a value with the column's type and collation of a slot's. */
        String load(String slot, Column column);

        /** Returns a condition that two lists of values are equal, as those columns of the table compare them. */
        String same(TableName table, List<Column> columns, List<String> left, List<String> right) throws SQLException;

        /** Returns the operator for values that a link has converted. */
        String equalsOperator();

        /** Returns the name under which the steps of a cycle read the newest rows of their own expression. */
        String newest(String expression);

        /** Returns the steps of a cycle, as the last operand of the expression's UNION. */
        String recursion(String expression, List<Hop> steps) throws SQLException;
    }

    /**
     * A step from the rows called known, worded in two ways.
     *
     * @param query gives its rows by itself
     * @param cells its slots, for a query that takes many steps at once. They are NULL if it finds no row
     * @param join the table and the condition that such a query must join for it, if any
     */
    public record Hop(
            int from,
            int to,
            String query,
            List<String> cells,
            @Nullable String join) {}

    /** A slot, before which a set has that many earlier columns of its kind. */
    private record Slot(String kind, int earlier) {}

    private final PlainDatabase database;
    private final Dialect dialect;
    private final LinkGraph graph;
    private final Map<Node, Expression> expressionOf = new HashMap<>();

    MembershipSql(PlainDatabase database, Dialect dialect, Scope scope, TableName table, LinkGraph.Role role) {
        this.database = database;
        this.dialect = dialect;
        this.graph = new LinkGraph(scope, table, role);
    }

    /** Returns a condition that a row of a table without a key, under its own name, is in the scope. */
    static String isInScope(PlainDatabase database, Dialect dialect, Scope scope, TablePlan table) throws SQLException {
        Membership membership = requireNonNull(table.membership());
        Filter also = membership.also();
        List<String> ways = new ArrayList<>();
        if (membership.start() != Membership.Start.NONE) {
            ways.add(table.where() + (also == null ? "" : " AND " + Filter.enclose(also.sql())));
        }
        for (Link link : membership.family().into(table.name())) {
            if (scope.table(link.from()).source().key().isEmpty()) {
                throw new PenstockException(
                        ErrorCode.NO_USABLE_KEY,
                        "Cannot use the link %s: neither table has a primary key or a NOT NULL unique key. Give one a key, or a filter in place of the link."
                                .formatted(link));
            }
            boolean follows = link.kind() == Link.Kind.FOLLOWS;
            MembershipSql givers = new MembershipSql(
                    database, dialect, scope, link.from(), follows ? LinkGraph.Role.BELONGS : LinkGraph.Role.IN_SCOPE);
            ways.add("(%s) IN (SELECT %s FROM %s) AND %s"
                    .formatted(
                            givers.compared(link.to(), link.toSides()),
                            givers.compared(link.from(), link.fromSides()),
                            givers.rows(),
                            follows ? table.where() : "true"));
        }
        return ways.stream().collect(joining(" OR ", "(", ")"));
    }

    private String compared(TableName table, List<Link.Side> sides) {
        return sides.stream()
                .map(side -> side.compared()
                        .around(database.quote(table.name()) + "."
                                + database.quote(side.column().name())))
                .collect(joining(", "));
    }

    /** Returns what follows FROM: each row in scope once, with the table under its own name. */
    String rows() throws SQLException {
        List<String> definitions = new ArrayList<>();
        for (List<Node> nodes : dialect.sharesExpressions() ? graph.components() : List.of(graph.nodes())) {
            Expression expression = new Expression("penstock_rows_" + definitions.size(), nodes);
            nodes.forEach(node -> expressionOf.put(node, expression));
            definitions.add(expression.definition());
        }
        Node goal = graph.goal();
        Expression last = requireNonNull(expressionOf.get(goal));
        String name = database.quote(goal.table().name().name());
        return "(WITH RECURSIVE %s\nSELECT * FROM %s AS known WHERE %s) AS penstock_keys %s %s AS %s ON %s"
                .formatted(
                        String.join(",\n", definitions),
                        last.name,
                        last.isOf(goal),
                        dialect.join(),
                        database.quote(goal.table().name()),
                        name,
                        last.isRow(name, "penstock_keys", goal));
    }

    private List<String> of(String alias, List<Column> columns) {
        return columns.stream()
                .map(column -> alias + "." + database.quote(column.name()))
                .toList();
    }

    /** The filter stands in a query of its own, so that it sees no other table. */
    private String passing(TablePlan table, List<Column> columns, String filter) {
        return "(SELECT %s FROM %s AS %s WHERE %s)"
                .formatted(
                        columns.stream()
                                .map(column -> database.quote(column.name()))
                                .distinct()
                                .collect(joining(", ")),
                        database.quote(table.name()),
                        database.quote(table.name().name()),
                        filter);
    }

    private String takenBy(Link link, Node to) {
        return passing(
                to.table(),
                Stream.concat(to.columns().stream(), columnsOf(link.toSides()).stream())
                        .toList(),
                link.kind() == Link.Kind.FOLLOWS ? to.table().where() : "true");
    }

    /** Returns a condition that the link joins the row with that alias to those values. */
    private String joins(Link link, String alias, List<String> offered) throws SQLException {
        List<String> terms = new ArrayList<>();
        for (Link.Pair pair : link.pairs()) {
            List<Column> column = List.of(pair.to().column());
            String taken = of(alias, column).get(0);
            String given = offered.get(terms.size());
            terms.add(
                    isPlain(List.of(pair.from(), pair.to()))
                            ? dialect.same(link.to(), column, List.of(taken), List.of(given))
                            : "(%s) %s (%s)"
                                    .formatted(
                                            pair.to().compared().around(taken),
                                            dialect.equalsOperator(),
                                            pair.from().compared().around(given)));
        }
        return String.join(" AND ", terms);
    }

    private static List<String> lookUps(List<String> values, String table, String condition) {
        return values.stream()
                .map(value -> "(SELECT %s FROM %s WHERE %s)".formatted(value, table, condition))
                .toList();
    }

    private static boolean isPlain(List<Link.Side> sides) {
        return sides.stream().allMatch(side -> side.compared().equals(Link.Wrapper.NONE));
    }

    private static List<Column> columnsOf(List<Link.Side> sides) {
        return sides.stream().map(Link.Side::column).toList();
    }

    private static List<String> namesOf(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    /** A common table expression, with the sets that it holds. */
    private final class Expression {
        private final String name;
        private final List<Node> nodes;
        private final List<Slot> slots = new ArrayList<>();
        private final List<String> blanks = new ArrayList<>();
        private int hops;

        Expression(String name, List<Node> nodes) {
            this.name = name;
            this.nodes = nodes;
            for (Node node : nodes) {
                for (int place = 0; place < node.columns().size(); place++) {
                    if (!slots.contains(slot(node, place))) {
                        slots.add(slot(node, place));
                        blanks.add(dialect.blank(
                                node.table().name(), node.columns().get(place)));
                    }
                }
            }
        }

        /** UNION drops the rows that are known, which is what ends a cycle. */
        String definition() throws SQLException {
            List<String> operands = new ArrayList<>();
            operands.add("SELECT 0, %s FROM (SELECT 1 AS one) AS nothing WHERE one = 0"
                    .formatted(String.join(", ", blanks)));
            List<Hop> cycle = new ArrayList<>();
            for (Node node : nodes) {
                start(node).ifPresent(operands::add);
                for (Step step : graph.into(node)) {
                    Hop hop = take(step, node);
                    if (nodes.contains(step.from())) {
                        cycle.add(hop);
                    } else {
                        operands.add(hop.query());
                    }
                }
            }
            if (!cycle.isEmpty()) {
                operands.add(dialect.recursion(name, cycle));
            }
            return "%s (penstock_set, %s) AS (%s)"
                    .formatted(
                            name,
                            IntStream.range(0, slots.size())
                                    .mapToObj(place -> "penstock_" + place)
                                    .collect(joining(", ")),
                            String.join("\nUNION ", operands));
        }

        /** A needless condition would make the server expect far too few rows. */
        String isOf(Node node) {
            return nodes.size() == 1 ? "true" : "known.penstock_set = " + nodes.indexOf(node);
        }

        List<String> load(String alias, Node node, List<Column> columns) {
            List<String> names = namesOf(node.columns());
            return columns.stream()
                    .map(column -> dialect.load(
                            alias + ".penstock_" + slots.indexOf(slot(node, names.indexOf(column.name()))), column))
                    .toList();
        }

        /** Returns a condition that a row of the set's table has the key that a row of this expression holds. */
        String isRow(String ofTable, String alias, Node node) throws SQLException {
            return dialect.same(
                    node.table().name(),
                    node.columns(),
                    of(ofTable, node.columns()),
                    load(alias, node, node.columns()));
        }

        private Optional<String> start(Node node) {
            Membership membership = requireNonNull(node.table().membership());
            if (node.role() != LinkGraph.Role.BELONGS
                    || !node.holdsKeys()
                    || membership.start() == Membership.Start.NONE) {
                return Optional.empty();
            }
            Filter also = membership.also();
            String filter = node.table().where() + (also == null ? "" : " AND " + Filter.enclose(also.sql()));
            return Optional.of("%s FROM %s AS taken"
                    .formatted(
                            select(node, of("taken", node.columns())), passing(node.table(), node.columns(), filter)));
        }

        private Hop take(Step step, Node to) throws SQLException {
            Node from = step.from();
            Link link = step.link();
            Expression source = requireNonNull(expressionOf.get(from));
            String tables = (nodes.contains(from) ? dialect.newest(name) : source.name) + " AS known";
            List<Column> needed = link == null ? to.columns() : columnsOf(link.fromSides());
            List<String> values;
            List<String> looked;
            if (namesOf(from.columns()).containsAll(namesOf(needed))) {
                values = source.load("known", from, needed);
                looked = values;
            } else {
                String giver = database.quote(from.table().name()) + " AS giver";
                String isKnown = source.isRow("giver", "known", from);
                tables += " %s %s ON %s".formatted(dialect.join(), giver, isKnown);
                values = of("giver", needed);
                looked = lookUps(values, giver, isKnown);
            }
            String join = null;
            if (link != null) {
                String alias = "taken_" + hops++;
                String taken = takenBy(link, to) + " AS " + alias;
                tables += " %s %s ON %s".formatted(dialect.join(), taken, joins(link, alias, values));
                values = of(alias, to.columns());
                if (link.unique() && isPlain(link.toSides())) {
                    looked = lookUps(values, taken, joins(link, alias, looked));
                } else {
                    join = "%s ON %s".formatted(taken, joins(link, alias, looked));
                    looked = values;
                }
            }
            return new Hop(
                    nodes.indexOf(from),
                    nodes.indexOf(to),
                    "%s FROM %s WHERE %s".formatted(select(to, values), tables, source.isOf(from)),
                    cells(to, looked),
                    join);
        }

        private String select(Node node, List<String> values) {
            return "SELECT %d, %s".formatted(nodes.indexOf(node), String.join(", ", cells(node, values)));
        }

        private List<String> cells(Node node, List<String> values) {
            List<String> cells = new ArrayList<>(Collections.nCopies(slots.size(), "NULL"));
            IntStream.range(0, values.size())
                    .forEach(place -> cells.set(slots.indexOf(slot(node, place)), values.get(place)));
            return cells.stream().map(dialect::store).toList();
        }

        private Slot slot(Node node, int place) {
            List<String> kinds = node.columns().stream().map(dialect::slotKind).toList();
            return new Slot(kinds.get(place), Collections.frequency(kinds.subList(0, place), kinds.get(place)));
        }
    }
}
