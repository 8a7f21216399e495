package io.penstock.model.table;

import java.io.Serializable;

/**
 * A column's type in terms that every engine knows, for a target of another dialect. Each family has one text form.
 *
 * @param size in the family's own unit, or {@link #UNBOUNDED}
 * @param scale a decimal's digits after the point
 */
public record PortableType(Family family, int size, int scale) implements Serializable {
    public static final int UNBOUNDED = -1;

    public enum Family {
        /** {@code t} or {@code f}. */
        BOOLEAN,
        /** The values are signed, and the size is 16, 32 or 64 bits. */
        INTEGER,
        /** The text is in plain notation, {@code NaN} or a signed {@code Infinity}; the size counts digits. */
        DECIMAL,
        /** The text is in any notation that reads back as the same IEEE 754 single. */
        FLOAT,
        DOUBLE,
        /** The size counts characters. Every type that has no family of its own is text. */
        TEXT,
        /** {@code \x} and hexadecimal digits. */
        BYTES,
        /** The text has as many binary digits as the size says. */
        BITS,
        DATE,
        /** Here and in the next three, the size counts the digits of a second's fraction. */
        TIMESTAMP,
        /** A timestamp in UTC, followed by {@code +00}. */
        INSTANT,
        TIME_OF_DAY,
        /** Signed hours, minutes and seconds. */
        DURATION,
        JSON,
        UUID
    }

    public static PortableType of(Family family) {
        return of(family, UNBOUNDED);
    }

    public static PortableType of(Family family, int size) {
        return new PortableType(family, size, 0);
    }

    /** Returns whether every value of the other type is one of this. */
    public boolean holds(PortableType other) {
        boolean asLarge = other.isBounded() && scale >= other.scale && size - scale >= other.size - other.scale;
        return family == other.family && (family == Family.BITS ? size == other.size : !isBounded() || asLarge);
    }

    public boolean isBounded() {
        return size != UNBOUNDED;
    }
}
