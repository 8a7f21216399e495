package io.penstock.dialects;

import java.sql.SQLException;

/**
 * Keeps a session's settings behind a pooler, which lends out a server's connection for one transaction at a time. They are set anew
 * in each transaction, and none outlives it.
 */
public interface Pooling {
    /** Throws, and keeps nothing, if the server refuses the setting. */
    void set(String name, String value) throws SQLException;

    /** Runs the statement in the open transaction or, under autocommit, in one of its own. */
    <T> T withSettings(Session.Work<T> statement) throws SQLException;
}
