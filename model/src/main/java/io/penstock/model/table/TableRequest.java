package io.penstock.model.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the user asked for it, before the source has read any of it.
 *
 * @param columns the columns to keep; empty for all
 */
public record TableRequest(String name, @Nullable String where, List<String> columns, List<String> exclude) {}
