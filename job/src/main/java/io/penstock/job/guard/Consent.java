package io.penstock.job.guard;

/** Which of the rows that a target holds a command may delete. */
public enum Consent {
    NONE,
    /** A drill, or a follower that was cut short, replaces its own rows unasked. */
    OWN_ROWS,
    /** {@code --replace}: Penstock's own rows, and a few others. */
    REPLACE,
    /** {@code --replace --force}: any number. */
    FORCE;

    public boolean replaces() {
        return this != NONE;
    }
}
