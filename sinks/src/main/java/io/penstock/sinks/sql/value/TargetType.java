package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import java.util.Optional;

/** What a column of the target can hold, in terms that know no engine. */
public interface TargetType {
    /** This stands for a type whose values Penstock does not understand. */
    TargetType UNKNOWN = (source, isKey) -> Optional.empty();

    /**
     * Returns empty if this is no type for the source column's values.
     *
     * @param isKey whether values that differ at the source must differ here
     */
    Optional<Conversion> from(Column source, boolean isKey);
}
