package io.penstock.model.stream;

/** What a change does to a scope. */
public enum Move {
    NONE,
    IN,
    STAYS,
    OUT;

    public static Move of(boolean heldBefore, boolean matchesNow) {
        if (heldBefore) {
            return matchesNow ? STAYS : OUT;
        }
        return matchesNow ? IN : NONE;
    }
}
