package io.penstock.model.mask;

import java.io.Serializable;

/**
 * What a mask must know of a column's type.
 *
 * @param maxChars the most that a text can have
 * @param padded whether a text is printed with spaces up to that length, which mean nothing
 */
public record ValueForm(Family family, int maxChars, boolean padded) implements Serializable {
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    /** Types whose values can be masked in the same way. */
    public enum Family {
        /** It takes any text, unlike an enum or an array. */
        TEXT,
        INTEGER,
        DECIMAL,
        BYTES,
        UUID,
        /** A date, with a time or without. */
        DATE,
        JSON,
        /** An IP address. */
        ADDRESS,
        OTHER
    }

    public static ValueForm of(Family family) {
        return new ValueForm(family, UNBOUNDED, false);
    }
}
