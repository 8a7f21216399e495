package io.penstock.sources.engine.admin;

import java.util.List;

/**
 * How a source reads a table's name that is not quoted or not qualified.
 *
 * @param defaultSchemas where an unqualified name is looked for, in order
 * @param schemasAreDatabases whether the other schemas lie outside the database that the URL names
 */
public record NameRules(List<String> defaultSchemas, LetterCase letterCase, boolean schemasAreDatabases) {
    /** What the case of a name's letters means. */
    public enum LetterCase {
        /** Letters outside quotes stand for their lower case. */
        FOLDED,
        EXACT,
        IGNORED
    }
}
