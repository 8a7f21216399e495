package io.penstock.sources.vitess.log;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.filter.Filter;
import io.penstock.model.filter.Operator;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.plan.Conditions;
import io.penstock.sources.mysql.shared.plan.Term;
import io.penstock.sources.mysql.shared.plan.TermParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The part of a filter that tablets apply. Their evaluator is not MySQL's, so it gets only the terms on which the two are
 * known to agree, and each is one that every matching row passes. It thins the stream, and never decides a verdict.
 *
 * @param pushed in Vitess's SQL, to be joined by AND
 * @param kept the filter's requirements of which nothing is pushed
 */
public record Pushdown(List<String> pushed, List<String> kept) {
    /** Before this version, tablets take neither IN nor IS NULL, and no decimal. */
    private static final int FIRST_WITH_LISTS = 22;
    // The evaluator counts trailing spaces under every collation, which only these do.
    private static final Pattern UNPADDED = Pattern.compile("utf8mb4_0900_(ai_ci|as_ci|as_cs|bin)");
    private static final Map<Operator, String> SYMBOLS = Map.of(
            Operator.EQUAL,
            "=",
            Operator.NOT_EQUAL,
            "!=",
            Operator.LESS,
            "<",
            Operator.LESS_OR_EQUAL,
            "<=",
            Operator.GREATER,
            ">",
            Operator.GREATER_OR_EQUAL,
            ">=");

    public static Pushdown of(TablePlan table, int vitessVersion) {
        Filter filter = table.filter();
        List<String> pushed = new ArrayList<>();
        List<String> kept = new ArrayList<>();
        Renderer renderer = new Renderer(table.source().columns(), vitessVersion >= FIRST_WITH_LISTS);
        for (Tokens requirement :
                filter == null ? List.<Tokens>of() : TermParser.requirements(Tokens.of(filter.sql()))) {
            // A linked table's rows can be in the scope whatever its filter says.
            List<String> terms = table.withoutCascadeLinks().isLinked()
                    ? List.of()
                    : renderer.impliedBy(new TermParser(table.source().columns()).parse(requirement), false);
            pushed.addAll(terms);
            if (terms.isEmpty()) {
                kept.add(requirement.sql());
            }
        }
        return new Pushdown(pushed, kept);
    }

    private record Renderer(List<Column> columns, boolean hasLists) {
        /** Returns terms that hold whenever this one is true; or, if negated, whenever it is false. */
        List<String> impliedBy(Term term, boolean negated) {
            if (term instanceof Term.Not not) {
                return impliedBy(not.term(), !negated);
            } else if (term instanceof Term.All all && !negated) {
                return all.terms().stream()
                        .flatMap(part -> impliedBy(part, false).stream())
                        .toList();
            } else if (term instanceof Term.Any any) {
                return negated
                        ? any.terms().stream()
                                .flatMap(part -> impliedBy(part, true).stream())
                                .toList()
                        : alternatives(any.terms());
            } else if (term instanceof Term.IsNull test && isPlain(test.place()) && (negated || hasLists)) {
                return List.of(name(test.place()) + (negated ? " is not null" : " is null"));
            } else if (term instanceof Term.Comparison test) {
                return compare(test.place(), negated ? test.operator().negated() : test.operator(), test.operand());
            } else if (term instanceof Term.OneOf test && allConstant(test.place(), test.operands())) {
                return negated
                        ? test.operands().stream()
                                .flatMap(operand -> compare(test.place(), Operator.NOT_EQUAL, operand).stream())
                                .toList()
                        : oneOf(test.place(), test.operands());
            } else if (term instanceof Term.Between test
                    && !negated
                    && allConstant(test.place(), List.of(test.low(), test.high()))) {
                return Stream.concat(
                                compare(test.place(), Operator.GREATER_OR_EQUAL, test.low()).stream(),
                                compare(test.place(), Operator.LESS_OR_EQUAL, test.high()).stream())
                        .toList();
            }
            return List.of();
        }

        /** Equalities on one column make a list. */
        private List<String> alternatives(List<Term> terms) {
            Set<Integer> places = new HashSet<>();
            List<Tokens> operands = new ArrayList<>();
            for (Term term : terms) {
                if (!(term instanceof Term.Comparison test) || test.operator() != Operator.EQUAL) {
                    return List.of();
                }
                places.add(test.place());
                operands.add(test.operand());
            }
            return places.size() == 1 && allConstant(places.iterator().next(), operands)
                    ? oneOf(places.iterator().next(), operands)
                    : List.of();
        }

        private List<String> oneOf(int place, List<Tokens> operands) {
            return !hasLists
                    ? List.of()
                    : List.of(operands.stream()
                            .map(operand -> constant(place, operand).orElseThrow())
                            .collect(joining(", ", name(place) + " in (", ")")));
        }

        /** Only numbers are ordered alike: the evaluator has no zero dates, and orders an ENUM as text. Outside a list it takes no minus sign. */
        private List<String> compare(int place, Operator operator, Tokens operand) {
            Family family = MysqlType.of(columns.get(place)).family();
            boolean agrees = operator == Operator.EQUAL
                    || family == Family.INTEGER
                    || family == Family.DECIMAL
                    || (operator == Operator.NOT_EQUAL && family == Family.TEXT);
            String constant = constant(place, operand).orElse(null);
            if (constant == null || !agrees) {
                return List.of();
            } else if (constant.startsWith("-")) {
                return operator == Operator.EQUAL ? oneOf(place, List.of(operand)) : List.of();
            }
            return List.of("%s %s %s".formatted(name(place), SYMBOLS.get(operator), constant));
        }

        private boolean allConstant(int place, List<Tokens> operands) {
            return operands.stream()
                    .allMatch(operand -> constant(place, operand).isPresent());
        }

        private Optional<String> constant(int place, Tokens operand) {
            Column column = columns.get(place);
            MysqlType type = MysqlType.of(column);
            Optional<String> text = Optional.of(operand.at(0).text())
                    .filter(any -> operand.shape().equals("'"));
            return !isPlain(place)
                    ? Optional.empty()
                    : switch (type.family()) {
                        case INTEGER, DECIMAL ->
                            Conditions.cellFor(column, operand).filter(number -> hasLists || !number.contains("."));
                        case DATE, DATETIME ->
                            Conditions.cellFor(column, operand).map(MysqlSql::string);
                        case TEXT ->
                            text.filter(any -> UNPADDED.matcher(String.valueOf(type.collation()))
                                            .matches())
                                    .map(MysqlSql::string);
                        case ENUM ->
                            text.filter(label -> type.labels().contains(label)
                                            && type.charset().equals("utf8mb4")
                                            && !type.hasDoubtfulLabels())
                                    .map(MysqlSql::string);
                        default -> Optional.empty();
                    };
        }

        /** The binlog may have another value for a generated column than a query does. */
        private boolean isPlain(int place) {
            return columns.get(place).generation() == null;
        }

        private String name(int place) {
            return MysqlSql.quote(columns.get(place).name());
        }
    }
}
