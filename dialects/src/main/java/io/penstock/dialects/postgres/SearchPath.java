package io.penstock.dialects.postgres;

import io.penstock.dialects.Session;
import java.sql.SQLException;

/**
 * Chooses what a session's unqualified names mean. A user's table names and filters need the role's own search path. Our
 * queries of the catalog must not have it, since anything on it can overload an operator or a function that they use.
 */
public final class SearchPath {
    private static final String OURS = "pg_catalog";
    private static final String OF_ROLE = "DEFAULT";

    private SearchPath() {}

    /** The session must then run a user's SQL only inside {@link #ofRole}. */
    public static Session pin(Session session) {
        return session.handTo("set up the connection", () -> {
            set(session, OURS);
            return session;
        });
    }

    /** Names are printed with their schemas meanwhile. After a failure the session is of no further use, and keeps our path. */
    public static <T> T ours(Session session, Session.Work<T> work) throws SQLException {
        if (session.text("SHOW search_path").equals(OURS)) {
            return work.run();
        }
        set(session, OURS);
        T result = work.run();
        set(session, OF_ROLE);
        return result;
    }

    /** The session must be pinned, and outside any transaction. */
    public static <T> T ofRole(Session session, Session.Work<T> work) throws SQLException {
        set(session, OF_ROLE);
        try {
            return work.run();
        } finally {
            if (!session.connection().isClosed()) {
                set(session, OURS);
            }
        }
    }

    private static void set(Session session, String path) throws SQLException {
        if (session.isPooled()) {
            session.set("search_path", path);
        } else {
            // After a SET of the search path the driver would prepare every statement anew. A NULL resets it.
            session.texts(
                    "SELECT pg_catalog.set_config('search_path', ?::pg_catalog.text, false)",
                    path.equals(OURS) ? path : null);
        }
    }
}
