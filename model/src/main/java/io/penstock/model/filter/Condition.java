package io.penstock.model.filter;

import io.penstock.model.row.Row;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The terms of a filter that mean in Java exactly what they mean at the source. Any other term is undecided. */
public sealed interface Condition extends Serializable {
    Truth evaluate(Row row);

    /** Returns whether it has a term that only the source can judge. */
    default boolean needsSource() {
        return false;
    }

    /** Returns the condition for a table whose columns have new places. */
    default Condition moved(IntUnaryOperator places) {
        if (this instanceof Not not) {
            return new Not(not.term().moved(places));
        } else if (this instanceof All all) {
            return new All(all.terms().stream().map(term -> term.moved(places)).toList());
        } else if (this instanceof Any any) {
            return new Any(any.terms().stream().map(term -> term.moved(places)).toList());
        } else if (this instanceof IsNull test) {
            return new IsNull(places.applyAsInt(test.place()));
        } else if (this instanceof Compare test) {
            return new Compare(places.applyAsInt(test.place()), test.operator(), test.literal());
        }
        return this;
    }

    record Opaque() implements Condition {
        @Override
        public Truth evaluate(Row row) {
            return Truth.UNDECIDED;
        }

        @Override
        public boolean needsSource() {
            return true;
        }
    }

    record Not(Condition term) implements Condition {
        @Override
        public Truth evaluate(Row row) {
            return term.evaluate(row).not();
        }

        @Override
        public boolean needsSource() {
            return term.needsSource();
        }
    }

    record All(List<Condition> terms) implements Condition {
        @Override
        public Truth evaluate(Row row) {
            Truth result = Truth.TRUE;
            for (int index = 0; index < terms.size() && result != Truth.FALSE; index++) {
                result = result.and(terms.get(index).evaluate(row));
            }
            return result;
        }

        @Override
        public boolean needsSource() {
            return terms.stream().anyMatch(Condition::needsSource);
        }
    }

    record Any(List<Condition> terms) implements Condition {
        @Override
        public Truth evaluate(Row row) {
            Truth result = Truth.FALSE;
            for (int index = 0; index < terms.size() && result != Truth.TRUE; index++) {
                result = result.or(terms.get(index).evaluate(row));
            }
            return result;
        }

        @Override
        public boolean needsSource() {
            return terms.stream().anyMatch(Condition::needsSource);
        }
    }

    record IsNull(int place) implements Condition {
        @Override
        public Truth evaluate(Row row) {
            return row.isAbsent(place) ? Truth.UNDECIDED : Truth.of(row.isNull(place));
        }
    }

    /** A comparison with a column on the left and a literal on the right. */
    record Compare(int place, Operator operator, Literal literal) implements Condition {
        @Override
        public Truth evaluate(Row row) {
            if (!row.hasValue(place)) {
                return row.isNull(place) ? Truth.NULL : Truth.UNDECIDED;
            }
            int order = literal.orderOf(row.cell(place));
            return order == Literal.UNORDERED ? Truth.UNDECIDED : Truth.of(operator.accepts(order));
        }
    }
}
