package io.penstock.sinks.sql.ddl;

import io.penstock.model.table.Column;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The columns of a target's table that the source has renamed, as their origins show. Their names and values show nothing. */
final class ColumnRenames {
    private static final int MAX_STEM_CHARS = 12;

    private ColumnRenames() {}

    /**
     * Returns the new names, by the name that each column has here. One that the source has dropped, and whose name another now takes, is moved aside. It
     * then goes the way of any dropped column.
     */
    static Map<String, String> of(ColumnDrift drift) {
        Map<String, String> renames = asAtSource(drift);
        respelled(drift, renames);
        // A column of the target's own has its name first, and so has one that an earlier try has renamed.
        renames.values().removeIf(name -> drift.present().containsKey(name) && !isOurs(drift, name));
        Set<Column> moving = renames.keySet().stream().map(drift.present()::get).collect(Collectors.toSet());
        for (String name : List.copyOf(renames.values())) {
            Column holder = drift.present().get(name);
            if (holder != null && !moving.contains(holder)) {
                renames.put(holder.name(), spareName(drift, renames, name));
            }
        }
        return renames;
    }

    private static Map<String, String> asAtSource(ColumnDrift drift) {
        TablePlan plan = drift.plan();
        Origins before = drift.before().allOrigins(plan.name());
        Map<String, String> renames = new TreeMap<>();
        if (before.table().equals(plan.origins().table())) {
            Map<String, String> namesByOrigin = new HashMap<>();
            plan.output()
                    .columnNames()
                    .forEach(name -> namesByOrigin.put(plan.origins().columns().getOrDefault(name, ""), name));
            for (String name : drift.before().deliveredNames()) {
                String newName = namesByOrigin.get(before.columns().get(name));
                if (newName != null && !newName.equals(name) && drift.present().containsKey(name)) {
                    renames.put(name, newName);
                }
            }
        }
        return renames;
    }

    /** Where names know no case, a column whose origin is lost, as in a swap of tables, is still the same one under a new spelling. */
    private static void respelled(ColumnDrift drift, Map<String, String> renames) {
        List<String> before = drift.before().deliveredNames();
        for (String name : drift.plan().output().columnNames()) {
            Column holder = drift.present().get(name);
            if (holder != null
                    && !holder.name().equals(name)
                    && !before.contains(name)
                    && !renames.containsValue(name)) {
                before.stream()
                        .filter(old -> holder.equals(drift.present().get(old)))
                        .forEach(old -> renames.putIfAbsent(old, name));
            }
        }
    }

    /** A column that was kept when the source dropped it is no longer written, but the history remembers it. */
    private static boolean isOurs(ColumnDrift drift, String name) {
        return drift.before().history().nameNow(name).equals(Renaming.GONE)
                || drift.before().deliveredNames().stream()
                        .anyMatch(ours -> Objects.equals(
                                drift.present().get(ours), drift.present().get(name)));
    }

    private static String spareName(ColumnDrift drift, Map<String, String> renames, String name) {
        String stem = name.substring(
                0, name.offsetByCodePoints(0, Math.min(MAX_STEM_CHARS, name.codePointCount(0, name.length()))));
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> "%s_dropped_%d".formatted(stem, number))
                .filter(spare -> !drift.present().containsKey(spare) && !renames.containsValue(spare))
                .findFirst()
                .orElseThrow();
    }
}
