package io.penstock.sinks.engine;

import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.List;

/** What the command line asks only of a target that is a database. Only {@link #turnBack} and {@link #finishRestore} change anything. */
public interface DatabaseAdmin extends TargetAdmin {
    /** Says what the created tables get beside their keys and what they go without, and checks the grants for that. */
    void checkBuilding(Scope scope, Blueprint blueprint, Findings findings);

    /** Returns the quoted name of the table that would be written. */
    String sqlName(TablePlan table);

    /** Returns those of the scope's tables in which a column has another type than {@code types} asks for. */
    List<TableName> retyped(Scope scope);

    /** Returns whether a finished restore has filled the table, and no one has written to it since. It reads the whole table. */
    boolean isAsRestored(TablePlan table);

    /** Withdraws a cutover. The application may have written anywhere, so every table is to be copied again. */
    void turnBack();

    /** Does as {@link #remove} does, but leaves a receipt for the tables. */
    void finishRestore(Scope restored);

    /** Returns whether this pipeline has created each of the tables that it has had. */
    boolean hasCreatedAll();
}
