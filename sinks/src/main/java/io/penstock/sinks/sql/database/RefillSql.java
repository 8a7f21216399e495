package io.penstock.sinks.sql.database;

import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;

/** What an engine does in its own way when it is given missing rows. */
public interface RefillSql {

    /** Empties a temporary table, whose space must be freed at once. */
    void empty(TableName table) throws SQLException;

    /** Runs INSERT statements whose rows may refer to each other in any order. Returns how many rows each has inserted. */
    List<Long> insertTogether(List<String> statements) throws SQLException;

    /** Returns whether {@link #insertTogether} lets a row through that breaks a foreign key. */
    boolean skipsForeignKeys();

    /** This is called before the commit, on a connection that a pooler may give to another client. */
    void dropTemporaryTables() throws SQLException;

    /** Returns what the server said, without any row's value. */
    String describe(SQLException failure);
}
