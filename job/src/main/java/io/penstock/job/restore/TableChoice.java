package io.penstock.job.restore;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredTable;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Spelling;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Origins;
import java.util.List;
import java.util.Map;

/** Reads {@code --tables}. */
public final class TableChoice {
    private TableChoice() {}

    /** Returns the tables with the columns that they had in one window, each as the newest describes it unless it has been copied again. */
    public static Scope of(Manifest window, Manifest newest, List<String> wanted) {
        List<StoredTable> chosen = wanted.isEmpty()
                ? window.tables()
                : wanted.stream().map(name -> find(window, name)).distinct().toList();
        Map<String, Long> copies = window.copies();
        Map<String, Origins> origins = window.origins();
        Map<String, Long> newestCopies = newest.origin().equals(window.origin()) ? newest.copies() : Map.of();
        return new Scope(
                window.origin().pipeline(),
                chosen.stream()
                        .map(table -> {
                            Long copy = requireNonNull(copies.get(table.label()));
                            return newest.table(table.id())
                                    .filter(later -> copy.equals(newestCopies.get(later.label())))
                                    .map(table::describedAsIn)
                                    .orElse(table)
                                    .plan()
                                    .fromCopy(copy)
                                    .withOrigins(requireNonNull(origins.get(table.label())));
                        })
                        .toList());
    }

    /** Returns the tables that a name can mean, as the backup prints it or without its schema. */
    public static List<StoredTable> named(Manifest window, String name) {
        return window.table(name)
                .map(List::of)
                .orElseGet(() -> window.tables().stream()
                        .filter(table ->
                                table.name().equals(name) || (table.schema() + "." + table.name()).equals(name))
                        .toList());
    }

    public static StoredTable find(Manifest window, String name) {
        List<StoredTable> named = named(window, name);
        if (named.size() == 1) {
            return named.get(0);
        }
        List<String> labels = (named.isEmpty() ? window.tables() : named)
                .stream().map(StoredTable::label).toList();
        throw new PenstockException(
                ErrorCode.UNKNOWN_TABLE,
                named.isEmpty()
                        ? "Cannot find the table %s in the backup.%s `penstock backup list BACKUP` shows its tables."
                                .formatted(name, Spelling.suggest(name, labels))
                        : "Cannot tell which table %s is: the backup has %s. Give its schema too."
                                .formatted(name, String.join(" and ", labels)));
    }
}
