package io.penstock.sinks.engine;

import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.Set;

/**
 * What a start may delete on a target.
 *
 * @param takesOver whether the progress of an earlier run gives way to this one's
 * @param tables by their target names, those whose rows the user has been told of; any other that is new to the pipeline must be empty
 */
public record Replacement(boolean takesOver, Set<TableName> tables) implements Serializable {
    public static final Replacement NONE = new Replacement(false, Set.of());

    public Replacement {
        tables = Set.copyOf(tables);
    }
}
