package io.penstock.sources.engine;

import java.util.List;

/**
 * How a source reads a table's name that is not quoted or not qualified.
 *
 * @param defaultSchemas where an unqualified name is looked for, in order
 */
public record Naming(List<String> defaultSchemas, LetterCase letterCase) {
    /** What the case of a name's letters means. */
    public enum LetterCase {
        /** Letters outside quotes stand for their lower case. */
        FOLDED,
        EXACT,
        IGNORED
    }
}
