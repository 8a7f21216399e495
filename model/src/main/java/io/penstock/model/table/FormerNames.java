package io.penstock.model.table;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a table that was renamed at the source is still known by.
 *
 * @param stored the name from which its id comes, and its place in its family; null if that is today's
 * @param inLog the other names under which the log has it, up to its scope's horizon. No other table has one of them there
 */
public record FormerNames(@Nullable TableName stored, List<TableName> inLog) implements Serializable {
    public static final FormerNames NONE = new FormerNames(null, List.of());

    public FormerNames {
        inLog = List.copyOf(inLog);
    }

    /** Returns the former names of the table that is called so today. */
    public static FormerNames of(TableName today, TableName stored, List<TableName> inLog) {
        return new FormerNames(
                stored.equals(today) ? null : stored,
                inLog.stream().filter(name -> !name.equals(today)).distinct().toList());
    }

    /** Returns a stored name for a new table. That is its own, unless a renamed table has kept it. */
    public static TableName freeFor(TableName table, Set<TableName> taken) {
        TableName free = table;
        for (int number = 2; taken.contains(free); number++) {
            free = new TableName(table.schema(), table.name() + "~" + number);
        }
        return free;
    }

    public TableName storedOr(TableName today) {
        return stored == null ? today : stored;
    }
}
