package io.penstock.job.selection;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.Spelling;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.List;
import java.util.TreeSet;

/** Looks for the columns that the entries name under {@code types}. */
public final class ChosenTypes {
    private ChosenTypes() {}

    /**
     * A pattern's column need be in only one of its tables.
     *
     * @param begun whether the pipeline has. A migration may then have dropped the column, or be about to add it
     */
    public static void check(
            List<TableRequest> entries, SourceAdmin source, Scope scope, boolean begun, Findings findings) {
        for (TableRequest entry : entries) {
            if (entry.onTarget().types().isEmpty()) {
                continue;
            }
            List<TablePlan> tables = TableSelection.named(entry.name(), source, scope).stream()
                    .map(scope::table)
                    .filter(table ->
                            table.onTarget().types().equals(entry.onTarget().types()))
                    .toList();
            List<String> columns = tables.stream()
                    .flatMap(table -> table.source().columnNames().stream())
                    .distinct()
                    .toList();
            for (String column : new TreeSet<>(entry.onTarget().types().keySet())) {
                if (tables.isEmpty() || columns.contains(column)) {
                    continue;
                }
                String where = "%s in %s.%s"
                        .formatted(
                                column,
                                NamePattern.isPattern(entry.name())
                                        ? "any table that %s matches".formatted(entry.name())
                                        : tables.get(0).name(),
                                Spelling.suggest(column, columns));
                if (begun) {
                    findings.note(
                            "There is no column %s Its entry under `types` holds once there is one".formatted(where));
                } else {
                    findings.problem(
                            ErrorCode.UNKNOWN_COLUMN, "Cannot find the column %s Correct `types`.".formatted(where));
                }
            }
        }
    }
}
