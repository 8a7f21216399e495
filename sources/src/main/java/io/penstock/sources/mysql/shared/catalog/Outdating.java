package io.penstock.sources.mysql.shared.catalog;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TablePlan;
import java.util.List;

/** Has tables copied again, for something other than DDL that can have changed their rows without events. */
public final class Outdating {
    private Outdating() {}

    /**
     * Throws a problem for each table, if there is any.
     *
     * @param reason follows the word "because"
     */
    public static void all(ErrorCode code, List<TablePlan> tables, String reason) {
        Findings findings = new Findings();
        for (TablePlan table : tables) {
            String message =
                    "Cannot go on with %s: %s. %s".formatted(table.name(), reason, SchemaChange.remedy(table.name()));
            findings.problem(new PenstockException(code, message).outdating(table.name(), reason));
        }
        findings.throwAllProblems();
    }
}
