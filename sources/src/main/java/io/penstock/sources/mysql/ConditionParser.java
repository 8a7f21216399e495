package io.penstock.sources.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.Token;
import io.penstock.dialects.mysql.Tokens;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Literal;
import io.penstock.model.filter.Operator;
import io.penstock.model.table.Column;
import io.penstock.model.table.ValueKind;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the terms of a filter that Java can evaluate. The source has accepted it; whatever is not plainly such a term stays the source's. */
final class ConditionParser {
    private static final int MAX_TOKENS = 500;
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d{1,35}(\\.\\d{1,30})?");
    private static final Pattern MOMENT = Pattern.compile("([1-9]\\d{3}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d))?");
    private static final Map<String, Operator> OPERATORS = Map.of(
            "=",
            Operator.EQUAL,
            "<>",
            Operator.NOT_EQUAL,
            "!=",
            Operator.NOT_EQUAL,
            "<",
            Operator.LESS,
            "<=",
            Operator.LESS_OR_EQUAL,
            ">",
            Operator.GREATER,
            ">=",
            Operator.GREATER_OR_EQUAL);

    private final List<Column> columns;

    ConditionParser(List<Column> columns) {
        this.columns = columns;
    }

    Condition parse(Tokens filter) {
        // These would make an AND or an OR mean something else, or stand at a level between them.
        if (filter.size() > MAX_TOKENS || filter.find("CASE", "XOR", "||", "&&", ",") < filter.size()) {
            return new Condition.Opaque();
        }
        List<Tokens> alternatives = filter.split("OR");
        if (alternatives.size() > 1) {
            return new Condition.Any(alternatives.stream().map(this::parse).toList());
        }
        if (filter.find("BETWEEN") < filter.size()) {
            return new Condition.Opaque();
        }
        List<Tokens> requirements = filter.split("AND");
        if (requirements.size() > 1) {
            return new Condition.All(requirements.stream().map(this::parse).toList());
        }
        if (filter.at(0).is("NOT")) {
            return new Condition.Not(parse(filter.from(1)));
        }
        if (filter.at(0).is("(") && filter.bracketed().size() == filter.size() - 2) {
            return parse(filter.bracketed());
        }
        int place = placeOf(filter.at(0));
        return place < 0 ? new Condition.Opaque() : term(place, filter.from(1));
    }

    /** What follows a column. */
    private Condition term(int place, Tokens rest) {
        Operator operator = rest.at(0).kind() == Token.Kind.SYMBOL
                ? OPERATORS.get(rest.at(0).text())
                : null;
        if (operator != null) {
            return compare(place, operator, rest.from(1));
        } else if (rest.shape().equals("IS NULL")) {
            return new Condition.IsNull(place);
        } else if (rest.shape().equals("IS NOT NULL")) {
            return new Condition.Not(new Condition.IsNull(place));
        } else if (rest.at(0).is("NOT") && rest.at(1).is("IN")) {
            return new Condition.Not(term(place, rest.from(1)));
        } else if (rest.at(0).is("IN") && rest.at(1).is("(") && rest.bracketed().size() == rest.size() - 3) {
            List<Condition> items = rest.bracketed().split(",").stream()
                    .map(item -> compare(place, Operator.EQUAL, item))
                    .toList();
            // One item of another type can change how all are compared.
            return items.stream().anyMatch(Condition::needsSource) ? new Condition.Opaque() : new Condition.Any(items);
        }
        return new Condition.Opaque();
    }

    private Condition compare(int place, Operator operator, Tokens constant) {
        Column column = columns.get(place);
        return cellFor(column, constant)
                .flatMap(cell -> Literal.of(column.kind(), operator, cell))
                .<Condition>map(literal -> new Condition.Compare(place, operator, literal))
                .orElseGet(Condition.Opaque::new);
    }

    /** The constant in the form of the column's own cells, if the server has only one way to read it. */
    private static Optional<String> cellFor(Column column, Tokens constant) {
        String text = constant.all().stream().map(Token::text).collect(joining());
        if (column.kind() == ValueKind.INTEGER || column.kind() == ValueKind.DECIMAL) {
            return Optional.of(text)
                    .filter(number -> constant.shape().matches("(- )?0")
                            && PLAIN_NUMBER.matcher(number).matches());
        }
        Matcher moment = MOMENT.matcher(text);
        if (!constant.shape().equals("'") || !moment.matches()) {
            return Optional.empty();
        }
        String clock = Objects.toString(moment.group(2), "00:00:00");
        try {
            LocalDateTime.parse(moment.group(1) + "T" + clock);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
        if (column.kind() == ValueKind.DATE) {
            return Optional.of(text).filter(date -> moment.group(2) == null);
        }
        int digits = column.portable().size();
        return column.kind() == ValueKind.TIMESTAMP
                ? Optional.of(moment.group(1) + " " + clock + (digits == 0 ? "" : "." + "0".repeat(digits)))
                : Optional.empty();
    }

    /** A column can be called TRUE, but not without quotes. */
    private int placeOf(Token token) {
        return !token.isName() || token.is("TRUE", "FALSE", "NULL")
                ? -1
                : IntStream.range(0, columns.size())
                        .filter(place -> columns.get(place).name().equalsIgnoreCase(token.text()))
                        .findFirst()
                        .orElse(-1);
    }
}
