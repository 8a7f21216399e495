package io.penstock.sinks.sql.structure;

import io.penstock.dialects.Session;
import io.penstock.sinks.sql.database.TargetDatabase;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/** Runs statements that the target may refuse, in such a way that an open transaction can go on. */
final class Attempts {
    private Attempts() {}

    /** Returns null if the work is done. A failure that may pass is thrown. */
    static @Nullable SQLException refusalOf(TargetDatabase database, Session.Step work) throws SQLException {
        Session session = database.session();
        Savepoint before =
                database.stepExecutor().ddlCommits() || session.connection().getAutoCommit()
                        ? null
                        : session.transaction().setSavepoint();
        try {
            work.run();
            return null;
        } catch (SQLException e) {
            if (mayPass(database, e)) {
                throw e;
            } else if (before != null) {
                session.connection().rollback(before);
            }
            return e;
        }
    }

    static boolean mayPass(TargetDatabase database, SQLException failure) {
        return database.alterer().isLockTimeout(failure)
                || database.session().failure("build", failure).code().retryable();
    }
}
