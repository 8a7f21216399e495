package io.penstock.sinks.engine;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the command line asks of a target. Only {@link #remove} changes anything. */
public interface TargetAdmin extends ProgressReader {
    /**
     * Checks the scope's tables and the role's grants.
     *
     * @param firstStart whether missing tables would be created
     */
    void check(Scope scope, boolean firstStart, Findings findings);

    /** Says what becomes of the tables and columns that the scope has gained and lost since it was stored, and checks them. */
    void checkRevision(Scope scope, Findings findings);

    /** Returns the identity of the table that would be written. Equal to a source's only if both are the same table of the same server. */
    String identity(TablePlan table);

    /** Returns those of the scope's awaited tables that hold no rows of the pipeline's. */
    Scope newcomers(Scope scope);

    /** Counts up to the limit, and returns zero for a table that is not there. */
    long countRows(TablePlan table, long limit);

    /** Returns the progress of every pipeline that writes here, by name. */
    Map<String, Progress> pipelines();

    /** Returns whether a job is connected, to write the rows that the progress row speaks of. */
    boolean hasWriter();

    /** Drops the progress row and our staging tables, and says what it did. */
    List<String> remove();

    /** Reports the tables that a start would rename. Returns the scope with the names that they have here until then; empty after a problem. */
    Optional<Scope> checkNames(Scope scope, Findings findings);

    boolean has(TablePlan table);
}
