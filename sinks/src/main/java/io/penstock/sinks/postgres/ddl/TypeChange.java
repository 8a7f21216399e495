package io.penstock.sinks.postgres.ddl;

import io.penstock.dialects.postgres.TypeParts;
import io.penstock.dialects.postgres.TypeParts.Field;
import io.penstock.model.table.TypeDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The statements that turn a type into another of the same name, in place.
 *
 * @param onlyAdds whether the values of every column of the type stay as they are
 */
record TypeChange(List<String> statements, boolean onlyAdds) {
    /** Returns empty if only a new type will do. */
    static Optional<TypeChange> between(TypeDefinition found, TypeDefinition wanted) {
        String alter = "ALTER TYPE " + wanted.name() + " ";
        return TypeParts.labels(found)
                .flatMap(had -> TypeParts.labels(wanted).flatMap(labels -> ofLabels(alter, had, labels)))
                .or(() -> TypeParts.fields(found)
                        .flatMap(had -> TypeParts.fields(wanted).flatMap(fields -> ofFields(alter, had, fields))));
    }

    /** Adds the labels that an enum lacks, and leaves it whatever else it has. Any other type gets nothing. */
    static List<String> addedLabels(TypeDefinition found, TypeDefinition wanted) {
        return TypeParts.labels(found)
                .map(had -> added(
                        "ALTER TYPE " + wanted.name() + " ",
                        had,
                        TypeParts.labels(wanted).orElse(List.of())))
                .orElse(List.of());
    }

    /** A label that is gone was renamed if a new one stands in its place. Postgres can neither drop nor move one. */
    private static Optional<TypeChange> ofLabels(String alter, List<String> had, List<String> wanted) {
        List<String> statements = new ArrayList<>();
        List<String> renamed = new ArrayList<>();
        int next = 0;
        for (String label : had) {
            int place = wanted.indexOf(label);
            if (place < 0 && next < wanted.size() && !had.contains(wanted.get(next))) {
                place = next;
                statements.add(alter + "RENAME VALUE %s TO %s".formatted(label, wanted.get(place)));
            }
            if (place < next) {
                return Optional.empty();
            }
            renamed.add(wanted.get(place));
            next = place + 1;
        }
        boolean onlyAdds = statements.isEmpty();
        statements.addAll(added(alter, renamed, wanted));
        return Optional.of(new TypeChange(statements, onlyAdds));
    }

    private static List<String> added(String alter, List<String> had, List<String> wanted) {
        List<String> statements = new ArrayList<>();
        String place = had.isEmpty() ? "" : " BEFORE " + had.get(0);
        for (String label : wanted) {
            if (!had.contains(label)) {
                statements.add(alter + "ADD VALUE IF NOT EXISTS " + label + place);
            }
            place = " AFTER " + label;
        }
        return statements;
    }

    /** Fields can be renamed and dropped, but are only added at the end, and cannot be retyped under a column. */
    private static Optional<TypeChange> ofFields(String alter, List<Field> had, List<Field> wanted) {
        List<String> statements = new ArrayList<>();

        int next = 0;
        for (Field field : had) {
            Field other = next < wanted.size() ? wanted.get(next) : null;
            if (field.equals(other)) {
                next++;
            } else if (other != null
                    && other.type().equals(field.type())
                    && !hasName(had, other)
                    && !hasName(wanted, field)) {
                statements.add(alter + "RENAME ATTRIBUTE %s TO %s".formatted(field.name(), other.name()));
                next++;
            } else if (hasName(wanted, field)) {
                return Optional.empty();
            } else {
                statements.add(alter + "DROP ATTRIBUTE " + field.name());
            }
        }
        boolean onlyAdds = statements.isEmpty();
        wanted.subList(next, wanted.size()).forEach(field -> statements.add(alter + "ADD ATTRIBUTE " + field.sql()));
        return Optional.of(new TypeChange(statements, onlyAdds));
    }

    private static boolean hasName(List<Field> fields, Field named) {
        return fields.stream().anyMatch(field -> field.name().equals(named.name()));
    }
}
