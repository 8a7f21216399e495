package io.penstock.sources.engine.common;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a table's {@code columns}, {@code exclude} and {@code key}. */
public final class ColumnChoice {
    private ColumnChoice() {}

    /**
     * Returns the places of the columns to deliver.
     *
     * @param meansInSql whether what was typed, read as the engine's SQL reads it, names a column
     */
    public static List<Integer> keptPlaces(
            TableSchema table, TableRequest request, BiPredicate<String, String> meansInSql) {
        Set<Integer> kept = new TreeSet<>();
        if (request.columns().isEmpty()) {
            IntStream.range(0, table.columns().size()).forEach(kept::add);
        }
        request.columns().forEach(name -> kept.add(placeOf(table, name, meansInSql)));
        request.exclude().stream()
                // With masks, an exclusion outlasts its column's name, and is checked with them.
                .filter(name -> !request.masks().isOfMaskedScope()
                        || find(table, name, meansInSql).isPresent())
                .forEach(name -> kept.remove(placeOf(table, name, meansInSql)));
        for (int place : table.key()) {
            if (!kept.contains(place)) {
                throw new PenstockException(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot leave out %s of %s: it is part of the key. Keep it."
                                .formatted(table.columns().get(place).name(), table.name()));
            }
        }
        if (kept.isEmpty()) {
            throw new PenstockException(
                    ErrorCode.BAD_PIPELINE_FILE,
                    "Cannot leave out every column of %s. Keep one, or skip the table.".formatted(table.name()));
        }
        return List.copyOf(kept);
    }

    /** Returns the places of the columns that the request names as the key. */
    public static List<Integer> keyPlaces(
            TableSchema table, TableRequest request, BiPredicate<String, String> meansInSql) {
        return request.key().stream()
                .map(name -> placeOf(table, name, meansInSql))
                .distinct()
                .toList();
    }

    /** Returns the name of the column that was meant. The exact name wins. */
    public static Optional<String> find(TableSchema table, String typed, BiPredicate<String, String> meansInSql) {
        List<String> names = table.columnNames();
        return Stream.concat(
                        names.stream().filter(typed::equals),
                        names.stream().filter(name -> meansInSql.test(typed, name)))
                .findFirst();
    }

    private static int placeOf(TableSchema table, String typed, BiPredicate<String, String> meansInSql) {
        List<String> names = table.columnNames();
        return find(table, typed, meansInSql)
                .map(names::indexOf)
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "Cannot find the column %s in %s.%s Correct the list."
                                .formatted(typed, table.name(), Spelling.suggest(typed, names))));
    }
}
