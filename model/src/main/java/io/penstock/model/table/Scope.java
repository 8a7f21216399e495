package io.penstock.model.table;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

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

    /** Without the copy-only tables, of which the log is not asked. */
    public Scope followed() {
        return new Scope(
                name,
                tablesById.values().stream().filter(table -> !table.copyOnly()).toList());
    }

    /** By table. */
    public Map<Long, TableShape> shapes() {
        return tablesById.values().stream().collect(Collectors.toMap(TablePlan::id, TablePlan::shape));
    }

    /** The tables that are not named keep their plans. */
    public Scope reshaped(Map<Long, TableShape> shapes) {
        return new Scope(
                name,
                tablesById.values().stream()
                        .map(table -> {
                            TableShape shape = shapes.get(table.id());
                            return shape == null ? table : table.reshaped(shape);
                        })
                        .toList());
    }

    public TablePlan table(long id) {
        return requireNonNull(tablesById.get(id), "table is not in the scope");
    }
}
