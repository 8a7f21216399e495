package io.penstock.model.table;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables that one target holds, each with its filter. */
public final class Scope implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final Map<Long, TablePlan> tablesById = new LinkedHashMap<>();

    public Scope(String name, List<TablePlan> tables) {
        this.name = name;
        for (TablePlan table : tables) {
            if (tablesById.put(table.id(), table) != null) {
                throw new IllegalArgumentException("Invalid scope: " + table.name() + " is in it twice");
            }
        }
    }

    public String name() {
        return name;
    }

    public List<TablePlan> tables() {
        return List.copyOf(tablesById.values());
    }

    public TablePlan table(long id) {
        return requireNonNull(tablesById.get(id), "table is not in the scope");
    }
}
