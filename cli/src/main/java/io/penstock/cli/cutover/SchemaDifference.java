package io.penstock.cli.cutover;

import org.jspecify.annotations.Nullable;

/**
 * Something that the application has at the source and would miss on the target.
 *
 * @param what a sentence
 * @param sql what to run on the target; null if only the sentence can say what to do
 */
public record SchemaDifference(String what, @Nullable String sql) {}
