package io.penstock.model.scope;

import io.penstock.model.mask.TableMasks;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The stored table that one of today's has come from, whatever either is called.
 *
 * @param formerNames by today's names, those that its columns had. A new column has none
 */
public record Ancestor(TableRecord stored, Map<String, String> formerNames) {
    /** A table that has taken another's name, as an online schema change's does, goes by the names of its columns. */
    public static Optional<Ancestor> of(TablePlan table, ScopeDefinition known) {
        return Stream.concat(Stream.of(table.name().toString()), known.tableNames().stream())
                .flatMap(
                        name -> known
                                .recordOf(name)
                                .filter(TableRecord::isKnown)
                                .flatMap(stored -> traced(table, name, stored))
                                .stream())
                .findFirst()
                .or(() -> known.recordOf(table.name())
                        .filter(TableRecord::isKnown)
                        .map(stored -> of(table, stored, name -> name)));
    }

    /** The log can tell of a rename only after the masks have been planned, which must then be done again. */
    static void requireAsPlanned(TablePlan table, ScopeDefinition known) {
        TableMasks masks = table.concealment().masks();
        if (masks != null
                && of(table, known)
                        .filter(ancestor -> !ancestor.formerNames.equals(masks.formerNames()))
                        .isPresent()) {
            throw ScopeDefinition.schemaChanged(table.name(), "its columns were renamed");
        }
    }

    /** Returns empty for a new column. */
    public Optional<TableRecord.Field> fieldOf(String column) {
        return Optional.ofNullable(formerNames.get(column)).flatMap(stored::field);
    }

    private static Optional<Ancestor> traced(TablePlan table, String name, TableRecord stored) {
        Origins today = table.origins();
        if (today.isKnown() && today.table().equals(stored.origins().table())) {
            Map<String, String> byOrigin = new HashMap<>();
            today.columns().forEach((column, origin) -> byOrigin.put(origin, column));
            Renaming logged = Objects.requireNonNullElse(stored.renamed(), Renaming.none(name));
            return Optional.of(of(table, stored, column -> {
                String origin = stored.origins().columns().get(column);
                return origin == null ? logged.nameOf(column) : byOrigin.getOrDefault(origin, Renaming.GONE);
            }));
        }
        return Optional.of(Objects.requireNonNullElse(stored.renamed(), Renaming.none(name)))
                .filter(logged ->
                        !today.isKnown() && logged.table().equals(table.name().toString()))
                .map(logged -> of(table, stored, logged::nameOf));
    }

    private static Ancestor of(TablePlan table, TableRecord stored, UnaryOperator<String> nameNow) {
        Map<String, String> formerNames = new HashMap<>();
        stored.fieldNames().forEach(column -> formerNames.put(nameNow.apply(column), column));
        formerNames.keySet().retainAll(table.source().columnNames());
        return new Ancestor(stored, formerNames);
    }
}
