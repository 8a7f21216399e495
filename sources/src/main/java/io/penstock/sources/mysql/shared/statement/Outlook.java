package io.penstock.sources.mysql.shared.statement;

import io.penstock.model.table.Column;
import io.penstock.sources.mysql.shared.alter.ColumnStep;
import io.penstock.sources.mysql.shared.catalog.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table at the reader's place, and what the log does to its columns from there on.
 *
 * @param table with what the catalog says of its columns and key, under the names that they have here
 * @param steps empty if the catalog has the table as it is here, and so the log was not read ahead
 */
public record Outlook(SourceTable table, List<ColumnStep> steps) {
    /** Returns the column as it is here, and after each step until it is dropped. */
    public List<Column> formsOf(Column column) {
        List<Column> forms = new ArrayList<>(List.of(column));
        Optional<String> name = Optional.of(column.name());
        for (ColumnStep step : steps) {
            name = name.flatMap(step::nameOf);
            name.map(step.after().columnNames()::indexOf)
                    .map(step.after().columns()::get)
                    .ifPresent(forms::add);
        }
        return forms;
    }
}
