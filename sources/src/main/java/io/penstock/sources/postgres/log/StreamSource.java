package io.penstock.sources.postgres.log;

import io.penstock.dialects.Session;
import java.sql.SQLException;

/**
 * What is decoded, on whichever connection.
 *
 * @param storedText whether the server is to convert no text, in either direction
 */
record StreamSource(String slot, String publication, boolean storedText) {
    void prepare(Session session) throws SQLException {
        if (storedText) {
            session.execute("SET client_encoding = 'SQL_ASCII'");
        }
    }
}
