package io.penstock.sources.postgres.filter;

import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Condition.Opaque;
import io.penstock.model.filter.Literal;
import io.penstock.model.filter.Operator;
import io.penstock.model.row.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;

/**
 * Finds the terms that Java can evaluate, in a filter as the server prints it. That form leaves nothing to
 * precedence, coercion or the reading of a literal. Whatever is not plainly one of those terms stays the source's.
 */
final class ConditionParser {
    // The parser slows down sharply with nesting, and a long list is quicker from the cache.
    private static final int MAX_CHARS = 4000;
    private static final int MAX_NESTING = 8;
    private static final int MAX_LIST_ITEMS = 16;

    private static final Pattern PLAIN_ARRAY = Pattern.compile("\\{([\\w.-]+(?:,[\\w.-]+)*)}");
    private static final Map<String, Operator> OPERATORS = Map.of(
            "=", Operator.EQUAL,
            "<>", Operator.NOT_EQUAL,
            "<", Operator.LESS,
            "<=", Operator.LESS_OR_EQUAL,
            ">", Operator.GREATER,
            ">=", Operator.GREATER_OR_EQUAL);

    private record Constant(String text, String type) {}

    private final List<PostgresCatalog.Attribute> attributes;

    ConditionParser(List<PostgresCatalog.Attribute> attributes) {
        this.attributes = attributes;
    }

    Condition parse(String printed) {
        if (printed.length() > MAX_CHARS
                || printed.contains("\\")
                || CCJSqlParserUtil.getNestingDepth(printed) > MAX_NESTING) {
            return new Opaque();
        }
        try {
            return condition(CCJSqlParserUtil.parseExpression(printed, false));
        } catch (JSQLParserException | RuntimeException e) {
            return new Opaque();
        }
    }

    private Condition condition(Expression bracketed) {
        Expression expression = unwrap(bracketed);
        if (expression instanceof AndExpression and && !and.isUseOperator()) {
            return new Condition.All(sides(and));
        }
        if (expression instanceof OrExpression or) {
            return new Condition.Any(sides(or));
        }
        if (expression instanceof NotExpression not && !not.isExclamationMark()) {
            return new Condition.Not(condition(not.getExpression()));
        }
        if (expression instanceof IsNullExpression test) {
            // A composite value is null if all of its fields are.
            return place(test.getLeftExpression())
                    .filter(place -> attributes.get(place).typeOid() < PostgresCatalog.FIRST_USER_OID)
                    .<Condition>map(place ->
                            test.isNot() ? new Condition.Not(new Condition.IsNull(place)) : new Condition.IsNull(place))
                    .orElseGet(Opaque::new);
        }
        if (expression instanceof ComparisonOperator comparison) {
            Operator operator = OPERATORS.get(comparison.getStringExpression());
            return operator == null
                    ? new Opaque()
                    : comparison(comparison.getLeftExpression(), operator, comparison.getRightExpression());
        }
        return place(expression)
                .map(place -> compare(place, Operator.EQUAL, new Constant("t", "boolean")))
                .orElseGet(Opaque::new);
    }

    private List<Condition> sides(BinaryExpression expression) {
        return List.of(condition(expression.getLeftExpression()), condition(expression.getRightExpression()));
    }

    private Condition comparison(Expression left, Operator operator, Expression right) {
        Optional<Integer> place = place(left);
        if (place.isEmpty()) {
            return place(right).isPresent() ? comparison(right, operator.mirrored(), left) : new Opaque();
        }
        if (right instanceof Function list
                && list.getParameters() != null
                && list.getParameters().size() == 1) {
            return constant(list.getParameters().get(0))
                    .map(array -> list(place.get(), operator, list.getName(), array))
                    .orElseGet(Opaque::new);
        }
        return constant(right)
                .map(constant -> compare(place.get(), operator, constant))
                .orElseGet(Opaque::new);
    }

    /** Reads IN and NOT IN, which the server prints as {@code = ANY (array)} and {@code <> ALL (array)}. */
    private Condition list(int place, Operator operator, String quantifier, Constant array) {
        Matcher plain = PLAIN_ARRAY.matcher(array.text());
        List<String> items = plain.matches() ? List.of(plain.group(1).split(",", -1)) : List.of();
        if (items.isEmpty()
                || items.size() > MAX_LIST_ITEMS
                || items.contains("NULL")
                || !array.type().endsWith("[]")) {
            return new Opaque();
        }
        String type = array.type().replace("[]", "");
        List<Condition> terms = items.stream()
                .map(item -> compare(place, operator, new Constant(item, type)))
                .toList();
        return switch (quantifier) {
            case "ANY" -> new Condition.Any(terms);
            case "ALL" -> new Condition.All(terms);
            default -> new Opaque();
        };
    }

    private Condition compare(int place, Operator operator, Constant constant) {
        ValueKind kind = kindAt(place);
        ValueKind constantKind = PostgresCatalog.kindOf(constant.type(), true);
        if (kind != constantKind && !(isNumber(kind) && isNumber(constantKind))) {
            return new Opaque();
        }
        return Literal.of(kind, operator, constant.text())
                .<Condition>map(literal -> new Condition.Compare(place, operator, literal))
                .orElseGet(Opaque::new);
    }

    /** Returns the column that the expression is, apart from a cast that changes no value. */
    private Optional<Integer> place(Expression bracketed) {
        Expression expression = unwrap(bracketed);
        if (expression instanceof CastExpression cast) {
            String type = typeOf(cast);
            return place(cast.getLeftExpression())
                    .filter(place -> (type.equals("text")
                                    && kindAt(place) == ValueKind.EXACT_TEXT
                                    && isColumn(cast.getLeftExpression()))
                            || (type.equals("numeric") && isNumber(kindAt(place))));
        }
        if (expression instanceof net.sf.jsqlparser.schema.Column column
                && column.getTable() == null
                && column.getArrayConstructor() == null) {
            String printed = column.getColumnName();
            return IntStream.range(0, attributes.size())
                    .filter(place -> {
                        String name = attributes.get(place).column().name();
                        return printed.equals(PostgresSql.quote(name))
                                || (printed.equals(name) && name.matches("[a-z_][a-z0-9_]*"));
                    })
                    .boxed()
                    .findFirst();
        }
        return Optional.empty();
    }

    private static Optional<Constant> constant(Expression expression) {
        if (expression instanceof LongValue || expression instanceof DoubleValue) {
            return Optional.of(new Constant(expression.toString(), "numeric"));
        }
        if (expression instanceof CastExpression cast
                && cast.getLeftExpression() instanceof StringValue string
                && string.getPrefix() == null) {
            String quoted = string.toString();
            return Optional.of(
                    new Constant(quoted.substring(1, quoted.length() - 1).replace("''", "'"), typeOf(cast)));
        }
        return Optional.empty();
    }

    private static boolean isColumn(Expression expression) {
        return unwrap(expression) instanceof net.sf.jsqlparser.schema.Column;
    }

    private static String typeOf(CastExpression cast) {
        return cast.getColDataType().toString();
    }

    private ValueKind kindAt(int place) {
        return attributes.get(place).column().kind();
    }

    private static boolean isNumber(ValueKind kind) {
        return kind == ValueKind.INTEGER || kind == ValueKind.DECIMAL;
    }

    private static Expression unwrap(Expression expression) {
        return expression instanceof ParenthesedExpressionList<?> list && list.size() == 1
                ? unwrap(list.get(0))
                : expression;
    }
}
