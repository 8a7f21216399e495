package io.penstock.model.filter;

/** Whether a row is in its scope after a change. */
public enum Verdict {
    MATCHES,
    /** The row does not match, or it was deleted. */
    OUTSIDE,
    /** The change does not say enough: the row must be read back. */
    UNKNOWN
}
