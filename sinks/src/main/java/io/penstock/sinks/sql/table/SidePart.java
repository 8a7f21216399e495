package io.penstock.sinks.sql.table;

/** The bare tables that can stand beside a table on the target. The names are stored, in lower case. */
public enum SidePart {
    /** This part holds the new rows of the table's {@link Staging}. */
    ROWS,
    /** This part holds the keys whose old rows must go. */
    KEYS,
    /** The copy table, which stands in for it from the start of a new copy until that is merged. */
    COPY,
    /** The keys that one commit takes from staging. It is there from the start of a long merge until what was staged meanwhile is in. */
    SLICE;

    /** Returns whether it has only the columns of the key. */
    public boolean holdsKeys() {
        return this == KEYS || this == SLICE;
    }
}
