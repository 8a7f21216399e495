package io.penstock.model.mask;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;

/**
 * What the pipeline file asks for a column, or for a place inside a JSON document.
 *
 * @param constant empty unless it is that kind
 * @param paths in the file's order, of which the first that fits applies; empty unless it is that kind
 */
public record Mask(Kind kind, String constant, List<AtPath> paths) implements Serializable {
    /** The kinds' labels are stored. */
    public enum Kind {
        HASH,
        EMAIL,
        NAME,
        SCRAMBLE,
        SHIFT_DATE,
        SET_NULL,
        KEEP,
        CONSTANT,
        PATHS,
        /** The mask of a column that the source computes from a masked one. The column is sent as NULL, and a target that has the expression computes it anew. */
        DERIVED;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** The mask of whatever a document has at a path, or below it. */
    public record AtPath(JsonPath path, Mask mask) implements Serializable {}

    public Mask {
        paths = List.copyOf(paths);
    }

    public static Mask of(Kind kind) {
        return new Mask(kind, "", List.of());
    }

    public static Mask constant(String text) {
        return new Mask(Kind.CONSTANT, text, List.of());
    }

    public boolean hides() {
        return kind != Kind.KEEP;
    }

    /** Returns whether different values can stay different, so that a join on the column still means something. */
    public boolean keepsJoins() {
        return switch (kind) {
            case HASH, EMAIL, SCRAMBLE, SHIFT_DATE -> true;
            case NAME, SET_NULL, KEEP, CONSTANT, PATHS, DERIVED -> false;
        };
    }

    /** The text is shown to people, and goes into digests. */
    @Override
    public String toString() {
        return switch (kind) {
            case CONSTANT -> "constant " + constant;
            case PATHS -> paths.stream().map(at -> at.path() + ": " + at.mask()).collect(joining(", ", "{", "}"));
            case HASH, EMAIL, NAME, SCRAMBLE, SHIFT_DATE, SET_NULL, KEEP, DERIVED -> kind.label();
        };
    }
}
