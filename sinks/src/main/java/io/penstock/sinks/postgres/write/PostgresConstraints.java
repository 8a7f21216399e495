package io.penstock.sinks.postgres.write;

import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.BrokenConstraint;
import io.penstock.sinks.sql.table.BrokenConstraint.Rule;
import io.penstock.sinks.sql.table.TargetRefusals.Obstacle;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Reads from the server's error which constraint a row has broken. */
public final class PostgresConstraints {
    /** The check by which a column's rows are tested before it becomes NOT NULL. */
    public static final String NOT_NULL_TRIAL = "penstock_not_null";

    private static final String RESTRICT_VIOLATION = "23001";
    private static final String FOREIGN_KEY_VIOLATION = "23503";
    private static final String EXCLUSION_VIOLATION = "23P01";

    private PostgresConstraints() {}

    static Obstacle obstacleIn(SQLException failure) {
        if (Stream.of(PostgresErrors.UNIQUE_VIOLATION, EXCLUSION_VIOLATION, FOREIGN_KEY_VIOLATION, RESTRICT_VIOLATION)
                .anyMatch(state -> PostgresErrors.is(failure, state))) {
            return Obstacle.OTHER_ROW;
        }
        return PostgresErrors.is(failure, "23") ? Obstacle.RULE : Obstacle.TYPE;
    }

    static @Nullable BrokenConstraint brokenBy(PostgresTable table, SQLException failure) {
        ServerErrorMessage error = failure instanceof PSQLException server ? server.getServerErrorMessage() : null;
        if (error == null || error.getTable() == null || PostgresTable.OWN_SCHEMA.equals(error.getSchema())) {
            return null;
        }
        TablePlan plan = table.plan();
        String name = error.getConstraint();
        if (name == null) {
            return error.getColumn() == null ? null : new BrokenConstraint(plan, Rule.NOT_NULL, error.getColumn());
        } else if (PostgresErrors.is(failure, "23514")) {
            return name.equals(NOT_NULL_TRIAL)
                    ? new BrokenConstraint(plan, Rule.NOT_NULL, "")
                    : new BrokenConstraint(plan, Rule.CHECK, name);
        }
        // A partition has a name of its own for each of its table's indexes.
        boolean ofPartition =
                !error.getTable().equals(PostgresTable.nameOf(plan).name());
        return new BrokenConstraint(
                plan,
                PostgresErrors.is(failure, PostgresErrors.UNIQUE_VIOLATION) ? Rule.UNIQUE : Rule.OTHER,
                ofPartition ? "" : name);
    }
}
