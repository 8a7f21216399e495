package io.penstock.sinks.sql.database;

import io.penstock.model.scope.Scope;
import java.sql.SQLException;

/** What one engine does in its own way while {@link BuildStep}s are planned and taken. */
public interface StepExecutor {

    FeatureSql sql(Scope scope);

    /** Whether a statement that creates something ends the open transaction. */
    boolean ddlCommits();

    /** Whether a writer of that name is in the middle of a statement, which the server goes on with even if its client is gone. */
    boolean isAtWork(String writer) throws SQLException;

    boolean isDone(BuildStep step) throws SQLException;

    /** Readies the session for the step. A brief one must not wait long for its locks, since everyone else queues behind it. */
    void prepareFor(BuildStep step) throws SQLException;

    void execute(BuildStep step) throws SQLException;

    /** Drops what a step that failed, or was cut short, has left half made. */
    void undo(BuildStep step) throws SQLException;

    /** Follows the word "because", and has no row value in it. */
    String describe(BuildStep step, SQLException failure);
}
