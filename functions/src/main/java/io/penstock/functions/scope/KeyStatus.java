package io.penstock.functions.scope;

/** What the scope function knows of a key. It may overstate what the target holds, but never understates it. */
enum KeyStatus {
    NOT_HELD,
    HELD,
    /** The target may hold the row: a match sends it whole, and anything else sends a delete. */
    UNSURE,
    /** This is {@link #UNSURE} for a row that may never have matched. No backup holds it, so none is told its key. */
    UNSURE_IN_TARGET;

    boolean isUnsure() {
        return this == UNSURE || this == UNSURE_IN_TARGET;
    }
}
