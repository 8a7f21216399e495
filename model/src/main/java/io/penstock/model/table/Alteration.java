package io.penstock.model.table;

import io.penstock.model.error.PenstockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * DDL on a table's columns, of which a log's reader has proven that it changed no value.
 *
 * @param columns all of them afterwards, in the source's order
 * @param renames the new name of each column that has one, by its old one as the plan spells it; {@link Renaming#GONE} for one that was dropped
 * @param fills by name, the text that a new column holds in every older row, unless that is NULL
 * @param typeDefinitions by column name
 * @param origins the columns', from an engine that numbers them
 */
public record Alteration(
        List<Column> columns,
        Map<String, String> renames,
        Map<String, String> fills,
        Map<String, List<TypeDefinition>> typeDefinitions,
        Origins origins) {
    // Every checkpoint and every sink stores the history, and a new copy clears it.
    private static final int MAX_PAST = 1000;
    private static final int MAX_FILL_CHARS = 8192;

    public Alteration {
        columns = List.copyOf(columns);
        renames = Map.copyOf(renames);
        fills = Map.copyOf(fills);
        typeDefinitions = Map.copyOf(typeDefinitions);
    }

    public Alteration(List<Column> columns, Map<String, String> renames, Map<String, String> fills) {
        this(columns, renames, fills, Map.of(), Origins.UNKNOWN);
    }

    /** Returns the plan afterwards. Throws that the table is outdated, where only a new copy can follow. */
    public TablePlan applyTo(TablePlan plan) {
        Map<String, Column> before = new HashMap<>();
        List<ColumnHistory.Past> past = new ArrayList<>();
        plan.history()
                .past()
                .forEach(form -> past.add(new ColumnHistory.Past(form.name(), form.type(), nameOf(form.now()))));
        for (int place = 0; place < plan.source().columns().size(); place++) {
            Column old = plan.source().columns().get(place);
            Column now = successorOf(old);
            if (now != null) {
                before.put(now.name(), old);
            }
            if (now == null
                    || !now.name().equals(old.name())
                    || !now.typeDigest().equals(old.typeDigest())) {
                requireFollowable(plan, place, now);
                past.add(new ColumnHistory.Past(old.name(), old.typeDigest(), nameOf(old.name())));
            }
        }
        List<String> delivered = columns.stream()
                .map(Column::name)
                .filter(name -> before.containsKey(name)
                        ? plan.output().columns().contains(before.get(name))
                        : plan.intake().takes(name))
                .toList();
        Map<String, String> allFills = new HashMap<>(fills);
        plan.history().fills().forEach((name, fill) -> allFills.put(nameOf(name), fill));
        allFills.keySet().retainAll(delivered);
        ColumnHistory history = new ColumnHistory(past, allFills);
        columns.forEach(column -> requireNew(plan, history, before.get(column.name()), column));
        return plan.reshaped(new TableShape(
                columns.stream()
                        .map(column -> mayHaveHeldNull(before.get(column.name()), column) ? column.orNull() : column)
                        .toList(),
                delivered,
                delivered.stream()
                        .filter(typeDefinitions::containsKey)
                        .collect(Collectors.toMap(name -> name, typeDefinitions::get)),
                origins.orElse(originsAfter(plan)),
                history));
    }

    /** Alters a scope's own plan, whose entry in the pipeline file must still choose the same columns. */
    public TablePlan applyToChosen(TablePlan plan) {
        if (plan.concealment().masks() != null) {
            requireSameMasks(plan);
            return applyTo(plan);
        }
        renames.forEach((name, now) -> {
            if (now.equals(Renaming.GONE)
                    ? plan.intake().exceptions().contains(name)
                    : plan.intake().takes(now) != plan.output().columnNames().contains(name)) {
                throw refusal(plan, "the column %s, which its entry names, was dropped or renamed", name);
            }
        });
        return applyTo(plan);
    }

    /** Returns whether the rows that the plan has delivered would be others now, by more than a new empty column. */
    public boolean changesRowsOf(TablePlan plan) {
        return plan.output().columnNames().stream().anyMatch(renames::containsKey)
                || fills.keySet().stream().anyMatch(plan.intake()::takes);
    }

    /** Describes the DDL for a job that cannot follow it, in words that follow "because". */
    public String describe() {
        return fills.isEmpty()
                ? "a column was dropped, renamed, retyped or given another collation"
                : "a column with a default was added";
    }

    /** A mask is fitted to its column's name and type. Any other column is delivered or left out as before, whatever it is called. */
    private void requireSameMasks(TablePlan plan) {
        for (Column old : plan.source().columns()) {
            Column now = successorOf(old);
            if (plan.concealment().maskOf(old.name()) != null
                    && (now == null
                            || !now.name().equals(old.name())
                            || !now.typeDigest().equals(old.typeDigest()))) {
                throw refusal(plan, "its masked column %s was altered", old.name());
            }
        }
        List<String> unrenamed = plan.source().columnNames().stream()
                .filter(name -> nameOf(name).equals(name))
                .toList();
        columns.stream()
                .map(Column::name)
                .filter(name -> !unrenamed.contains(name))
                .forEach(name -> plan.concealment().requireUnnamed(plan.name(), name));
    }

    private String nameOf(String column) {
        return renames.getOrDefault(column, column);
    }

    private @Nullable Column successorOf(Column old) {
        String name = nameOf(old.name());
        return name.equals(Renaming.GONE)
                ? null
                : columns.stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("Invalid alteration: it lacks " + name));
    }

    /** A filter has its columns' names in its text, and a link has their types too. */
    private static void requireFollowable(TablePlan plan, int place, @Nullable Column now) {
        Column old = plan.source().columns().get(place);
        Membership links = plan.membership();
        if (now != null && !now.typeDigest().equals(old.typeDigest()) && !old.widensTo(now)) {
            throw refusal(plan, "its column %s was retyped or given another collation", old.name());
        } else if (links != null
                && links.sidesOf(plan.name()).stream()
                        .anyMatch(side -> side.column().name().equals(old.name()))) {
            throw refusal(plan, "its column %s, which a link compares, was altered", old.name());
        } else if ((plan.source().key().contains(place) || plan.filterReads(place))
                && (now == null
                        || !now.name().equals(old.name())
                        || now.portable().family() != PortableType.Family.TEXT)) {
            throw refusal(plan, "its column %s, which its key or its filter reads, was altered", old.name());
        }
    }

    /** A query that is ahead of the log asks for columns by their old names, and must not get others under those. */
    private static void requireNew(TablePlan plan, ColumnHistory history, @Nullable Column old, Column now) {
        if ((old == null || !old.name().equals(now.name())) && history.hasUsed(now.name())) {
            throw nameUsedAgain(plan, now);
        } else if ((now.generation() != null) != (old != null && old.generation() != null)) {
            throw refusal(plan, "the generated column %s was added or altered", now.name());
        } else if (history.past().contains(new ColumnHistory.Past(now.name(), now.typeDigest(), now.name()))) {
            throw refusal(plan, "its column %s has gone back to an earlier type", now.name());
        } else if (history.fills().getOrDefault(now.name(), "").length() > MAX_FILL_CHARS) {
            throw refusal(plan, "the column %s was added with a very long default", now.name());
        } else if (history.past().size() > MAX_PAST) {
            throw refusal(plan, "its columns have been altered %s times since its last copy", MAX_PAST);
        }
    }

    /** Applies to a column that is new to the plan. */
    static void requireFreeName(TablePlan plan, Column column) {
        if (plan.history().hasUsed(column.name())) {
            throw nameUsedAgain(plan, column);
        }
        plan.concealment().requireUnnamed(plan.name(), column.name());
    }

    private static PenstockException nameUsedAgain(TablePlan plan, Column column) {
        return refusal(plan, "the name %s, which a column had given up, was taken again", column.name());
    }

    /** A restore makes a table by its last plan, and then writes its older rows. */
    private boolean mayHaveHeldNull(@Nullable Column old, Column now) {
        return old == null ? !fills.containsKey(now.name()) : old.nullable();
    }

    private Origins originsAfter(TablePlan plan) {
        if (renames.isEmpty()) {
            return plan.origins();
        }
        Origins known =
                plan.origins().orNamed(plan.copy(), plan.name(), plan.source().columnNames());
        Map<String, String> moved = new HashMap<>();
        known.columns().forEach((name, origin) -> moved.put(nameOf(name), origin));
        return new Origins(known.table(), moved);
    }

    private static PenstockException refusal(TablePlan plan, String reason, Object detail) {
        return SchemaChange.refusal(plan.name(), reason.formatted(detail));
    }
}
