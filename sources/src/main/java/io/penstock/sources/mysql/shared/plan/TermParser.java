package io.penstock.sources.mysql.shared.plan;

import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.filter.Operator;
import io.penstock.model.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads a filter's tokens by MySQL's precedence. Whatever is not plainly one of the known terms is {@link Term.Other}. */
public final class TermParser {
    private static final int MAX_TOKENS = 500;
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

    public TermParser(List<Column> columns) {
        this.columns = columns;
    }

    /** Returns the parts that must all be true; the filter itself if it is not such a list. */
    public static List<Tokens> requirements(Tokens filter) {
        if (isUnclear(filter) || filter.find("OR") < filter.size()) {
            return List.of(filter);
        }
        List<Tokens> parts = new ArrayList<>();
        int start = 0;
        int end = -1;
        int openBetweens = 0;
        for (Tokens piece : filter.split("AND")) {
            end += piece.size() + 1;
            // Each BETWEEN takes one AND for itself.
            openBetweens += piece.split("BETWEEN").size() - 1;
            if (openBetweens-- == 0) {
                parts.add(filter.slice(start, end));
                start = end + 1;
                openBetweens = 0;
            }
        }
        return parts;
    }

    public Term parse(Tokens filter) {
        if (isUnclear(filter)) {
            return new Term.Other();
        }
        List<Tokens> alternatives = filter.split("OR");
        List<Tokens> requirements = requirements(filter);
        if (alternatives.size() > 1) {
            return new Term.Any(alternatives.stream().map(this::parse).toList());
        } else if (requirements.size() > 1) {
            return new Term.All(requirements.stream().map(this::parse).toList());
        } else if (filter.at(0).is("NOT")) {
            return new Term.Not(parse(filter.from(1)));
        } else if (filter.at(0).is("(") && filter.bracketed().size() == filter.size() - 2) {
            return parse(filter.bracketed());
        }
        int place = placeOf(filter.at(0));
        return place < 0 ? new Term.Other() : test(place, filter.from(1));
    }

    /** Looks for words that would make an AND or an OR mean something else, or stand at a level between them. */
    private static boolean isUnclear(Tokens filter) {
        return filter.size() > MAX_TOKENS || filter.find("CASE", "XOR", "||", "&&", ",") < filter.size();
    }

    /** Parses what follows a column. */
    private static Term test(int place, Tokens rest) {
        Operator operator = rest.at(0).kind() == Token.Kind.SYMBOL
                ? OPERATORS.get(rest.at(0).text())
                : null;
        if (operator != null) {
            return new Term.Comparison(place, operator, rest.from(1));
        } else if (rest.shape().equals("IS NULL")) {
            return new Term.IsNull(place);
        } else if (rest.shape().equals("IS NOT NULL")) {
            return new Term.Not(new Term.IsNull(place));
        } else if (rest.at(0).is("NOT") && rest.at(1).is("IN", "BETWEEN")) {
            return new Term.Not(test(place, rest.from(1)));
        } else if (rest.at(0).is("IN") && rest.at(1).is("(") && rest.bracketed().size() == rest.size() - 3) {
            return new Term.OneOf(place, rest.bracketed().split(","));
        } else if (rest.at(0).is("BETWEEN")) {
            return new Term.Between(place, rest.slice(1, rest.find("AND")), rest.from(rest.find("AND") + 1));
        }
        return new Term.Other();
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
