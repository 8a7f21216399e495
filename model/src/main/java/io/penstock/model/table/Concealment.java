package io.penstock.model.table;

import io.penstock.model.filter.Filter;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.TableMasks;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a plan hides of its table.
 *
 * @param request its entry, until the masks of its scope have been planned together; null after that, and in a scope without masks
 * @param masks null in a scope without masks
 * @param secret the columns whose real values no message may show. A plan that serves several scopes has those of all
 */
public record Concealment(
        @Nullable TableRequest request, @Nullable TableMasks masks, Set<String> secret) implements Serializable {
    public static final Concealment NONE = new Concealment(null, null, Set.of());

    public Concealment {
        secret = Set.copyOf(secret);
    }

    public static Concealment of(TableMasks masks) {
        return new Concealment(null, masks, masks.columns().keySet());
    }

    static Concealment askedBy(TableRequest request) {
        return request.masks().isOfMaskedScope() ? new Concealment(request, null, Set.of()) : NONE;
    }

    static Concealment forServing(List<TablePlan> plans) {
        return new Concealment(
                null,
                null,
                plans.stream()
                        .flatMap(plan -> plan.concealment().secret().stream())
                        .collect(Collectors.toSet()));
    }

    /** Returns null for a column that is delivered as it is. */
    public @Nullable ColumnMask maskOf(String column) {
        if (request != null) {
            throw new IllegalStateException("The masks of " + request.name() + " have not been planned");
        }
        return masks == null ? null : masks.columns().get(column);
    }

    public boolean hidesAnyOf(List<Column> columns) {
        return !secret.isEmpty() && columns.stream().map(Column::name).anyMatch(secret::contains);
    }

    /** Returns a filter's text, for a record that outlasts the job. One that reads a masked column may hold a real value. */
    public String shown(Filter filter, TableSchema table) {
        return hidesAnyOf(table.columnsAt(filter.inputs())) ? "(a filter on a masked column)" : filter.sql();
    }

    /** Only a new plan can say what the file wants for a column that has just got this name. */
    void requireUnnamed(TableName table, String column) {
        if (masks != null && masks.mayName(column)) {
            throw SchemaChange.refusal(table, "it has a new column %s, which its entry names".formatted(column));
        }
    }
}
