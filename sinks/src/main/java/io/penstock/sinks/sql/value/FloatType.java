package io.penstock.sinks.sql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.util.Optional;

/**
 * A floating-point number. Between the two widths a value keeps the digits that an application sees, so the single 0.1 becomes the
 * double 0.1.
 *
 * @param width {@link Family#FLOAT} or {@link Family#DOUBLE}
 */
public record FloatType(Family width, boolean onlyFinite) implements TargetType {
    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        Family family = source.portable().family();
        Conversion conversion;
        if (family == width) {
            conversion = Conversion.NONE;
        } else if (family == Family.FLOAT && !isKey) {
            // A double that no single accounts for must not pass for the nearest one.
            conversion = Conversion.respelled(
                    FloatType::asSingle, text -> survives(text) ? asSingle(text) : text + " as a double");
        } else if (family == Family.DOUBLE && !isKey) {
            conversion = Conversion.respelled(FloatType::asSingle, FloatType::asSingle)
                    .requiring(FloatType::survives, Unfit.OUT_OF_RANGE);
        } else {
            return Optional.empty();
        }
        return Optional.of(
                conversion.checking(onlyFinite ? cell -> NumberType.isWord(cell) ? Unfit.NON_FINITE : null : null));
    }

    private static String asSingle(String text) {
        return NumberOutput.toString(Float.parseFloat(text), true);
    }

    /** Returns whether a double comes back from a single. */
    private static boolean survives(String text) {
        return Double.compare(Double.parseDouble(text), Double.parseDouble(asSingle(text))) == 0;
    }
}
