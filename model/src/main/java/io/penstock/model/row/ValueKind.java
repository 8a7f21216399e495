package io.penstock.model.row;

/** The families of types whose text form Penstock itself understands. Values of any other type pass through unread. */
public enum ValueKind {
    /** {@code t} or {@code f}. */
    BOOLEAN,
    /** Decimal digits with an optional sign. */
    INTEGER,
    /** Plain decimal notation, or a word such as {@code NaN}. */
    DECIMAL,
    /** ISO 8601. */
    DATE,
    /** ISO 8601, with a space before the time and no zone. */
    TIMESTAMP,
    /** A timestamp in UTC, followed by {@code +00}. */
    INSTANT,
    /** Lower case, with hyphens. */
    UUID,
    /** UTF-8 that the source holds equal only if the bytes are. */
    EXACT_TEXT,
    OTHER
}
