package io.penstock.model.structure;

import org.jspecify.annotations.Nullable;

/**
 * Something that the application has at the source and would miss on the target.
 *
 * @param what a sentence
 * @param sql what to run on the target; null if only the sentence can say what to do
 */
public record SchemaDifference(String what, @Nullable String sql) {
    public static SchemaDifference lacking(String label, @Nullable String sql) {
        return new SchemaDifference("The target lacks %s.".formatted(label), sql);
    }

    public static SchemaDifference unlike(String label, @Nullable String sql) {
        return new SchemaDifference("The target has %s in another form than the source.".formatted(label), sql);
    }
}
