package io.penstock.sinks.sql.database;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;

/**
 * Words another dialect's defaults and foreign keys in the target's, so that they are built like its own. What cannot be said there
 * comes back as a {@link Feature.Other}. All of a feature's columns must be delivered.
 */
public interface Translator {
    /** Translates all of a table's defaults that are constants, counters or the current time. */
    List<Feature> translate(TablePlan table, List<Feature.Default> defaults) throws SQLException;

    List<Feature> translate(TablePlan table, Feature.ForeignKey key, TablePlan parent) throws SQLException;
}
