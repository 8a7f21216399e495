package io.penstock.sources.engine.admin;

import io.penstock.model.mask.ValueForm;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import java.util.List;
import java.util.Optional;

/** What masks must know of a source's types and collations. */
public interface ValueCatalog {
    /** The longest value that a sample has. */
    int MAX_SAMPLED_CHARS = 100_000;

    ValueForm formOf(Column column);

    /** Returns up to that many of a text or JSON column's values, from any rows. */
    List<String> sample(TableName table, Column column, int most);

    /** Returns, for each place in the two lists, whether a text column holds both texts, and holds them equal. */
    List<Boolean> areEqual(Column column, List<String> some, List<String> others);

    /** Returns a constant as the column's cells spell it. The result is empty if the column cannot hold it as it is. */
    Optional<String> spell(Column column, String constant);

    /** Returns the form of a type that is no text. */
    static ValueForm formOf(PortableType type) {
        return ValueForm.of(
                switch (type.family()) {
                    case INTEGER -> ValueForm.Family.INTEGER;
                    case DECIMAL ->
                        type.isBounded() && type.scale() == 0 ? ValueForm.Family.INTEGER : ValueForm.Family.DECIMAL;
                    case BYTES -> ValueForm.Family.BYTES;
                    case DATE, TIMESTAMP, INSTANT -> ValueForm.Family.DATE;
                    case JSON -> ValueForm.Family.JSON;
                    case UUID -> ValueForm.Family.UUID;
                    case BOOLEAN, FLOAT, DOUBLE, TEXT, BITS, TIME_OF_DAY, DURATION -> ValueForm.Family.OTHER;
                });
    }
}
