package io.penstock.sources.mysql.shared.plan;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.filter.Condition;
import io.penstock.model.filter.Literal;
import io.penstock.model.filter.Operator;
import io.penstock.model.row.ValueKind;
import io.penstock.model.table.Column;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the terms of a filter that mean in Java what they mean to MySQL. */
public final class Conditions {
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d{1,35}(\\.\\d{1,30})?");
    private static final Pattern MOMENT = Pattern.compile("([1-9]\\d{3}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d))?");

    private final List<Column> columns;

    public Conditions(List<Column> columns) {
        this.columns = columns;
    }

    /** Returns a constant in the form of the column's own cells, if it is a number or a date that the server has only one way to read. */
    public static Optional<String> cellFor(Column column, Tokens constant) {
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

    public Condition of(Term term) {
        if (term instanceof Term.All all) {
            return new Condition.All(all.terms().stream().map(this::of).toList());
        } else if (term instanceof Term.Any any) {
            return new Condition.Any(any.terms().stream().map(this::of).toList());
        } else if (term instanceof Term.Not not) {
            return new Condition.Not(of(not.term()));
        } else if (term instanceof Term.IsNull test) {
            return new Condition.IsNull(test.place());
        } else if (term instanceof Term.Comparison test) {
            return compare(test.place(), test.operator(), test.operand());
        } else if (term instanceof Term.OneOf test) {
            return whole(new Condition.Any(test.operands().stream()
                    .map(operand -> compare(test.place(), Operator.EQUAL, operand))
                    .toList()));
        } else if (term instanceof Term.Between test) {
            return whole(new Condition.All(List.of(
                    compare(test.place(), Operator.GREATER_OR_EQUAL, test.low()),
                    compare(test.place(), Operator.LESS_OR_EQUAL, test.high()))));
        }
        return new Condition.Opaque();
    }

    private static Condition whole(Condition parts) {
        return parts.needsSource() ? new Condition.Opaque() : parts;
    }

    private Condition compare(int place, Operator operator, Tokens constant) {
        Column column = columns.get(place);
        return cellFor(column, constant)
                .flatMap(cell -> Literal.of(column.kind(), operator, cell))
                .<Condition>map(literal -> new Condition.Compare(place, operator, literal))
                .orElseGet(Condition.Opaque::new);
    }
}
