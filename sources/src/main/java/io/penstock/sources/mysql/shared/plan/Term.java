package io.penstock.sources.mysql.shared.plan;

import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.filter.Operator;
import java.util.List;

/** A filter's logic, down to the plain tests of one column that it has. The source has already accepted the filter. */
public sealed interface Term {
    record All(List<Term> terms) implements Term {}

    record Any(List<Term> terms) implements Term {}

    record Not(Term term) implements Term {}

    record IsNull(int place) implements Term {}

    /** The operand may be any expression. */
    record Comparison(int place, Operator operator, Tokens operand) implements Term {}

    /** Here and in {@link Between}, one operand of another type can change how all are compared. */
    record OneOf(int place, List<Tokens> operands) implements Term {}

    record Between(int place, Tokens low, Tokens high) implements Term {}

    record Other() implements Term {}
}
