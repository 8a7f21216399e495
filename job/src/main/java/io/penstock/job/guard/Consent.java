package io.penstock.job.guard;

/** Which of the rows that a target holds a command may delete. */
public enum Consent {
    NONE,
    /** A drill, or a follower that was cut short, replaces its own rows unasked. */
    OWN_ROWS,
    /** With {@code --replace}, Penstock's own rows and a few others may go. */
    REPLACE,
    /** With {@code --replace --force}, any number of rows may go. */
    FORCE;

    public boolean replaces() {
        return this != NONE;
    }
}
