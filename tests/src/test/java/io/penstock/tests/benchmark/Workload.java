package io.penstock.tests.benchmark;

import java.sql.SQLException;

/** The source's side of a trial: an engine, a table, a filter and the writes. Each engine has its own. */
interface Workload {
    Database source();

    String table();

    /** Names the table's key, an integer that grows with each insert. */
    String key();

    String filter();

    /** Returns the target table's columns and key in Postgres's SQL, for contenders that cannot create it. */
    String targetColumns();

    /** Returns the same in Flink's SQL. */
    String flinkColumns();

    /** Creates the table and writes the rows to copy. */
    void load() throws SQLException;

    /** Makes the log carry whole old rows, for contenders that need them to see a row leave the filter. */
    void logOldRows() throws SQLException;

    /** Inserts one matching row outside the workload, and returns its key. */
    long writeMarker() throws SQLException;

    /** Writes the backlog. Its last transaction inserts the highest matching key. */
    void writeBacklog() throws SQLException;
}
