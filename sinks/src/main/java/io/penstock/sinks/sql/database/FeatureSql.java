package io.penstock.sinks.sql.database;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;

/** Words the features of a scope's tables as one engine's statements, or says why it cannot. It changes nothing. */
public interface FeatureSql {
    /** Follows the word "because". */
    String NOT_PORTABLE = "only an ordinary index of whole columns and all rows can be built from another engine's";

    String dialect();

    /** On the target. */
    TableName nameOf(TablePlan table);

    String quote(String name);

    String quote(TableName table);

    boolean exists(TablePlan table) throws SQLException;

    Translator translator();

    /** The one feature that may be of another dialect. A unique index must never be stricter than the source's. */
    List<BuildStep> index(BuildStep.Maker maker, Feature.Index index) throws SQLException;

    /** All of one table's. */
    List<BuildStep> defaults(BuildStep.Maker maker, List<Feature.Default> defaults) throws SQLException;

    List<BuildStep> check(BuildStep.Maker maker, Feature.Check check) throws SQLException;

    List<BuildStep> foreignKey(BuildStep.Maker maker, Feature.ForeignKey key, Reference reference) throws SQLException;

    /** Refuses an account that could not take the steps, or write to the tables afterwards. Needs autocommit. */
    void requireGrants(List<BuildStep> steps) throws SQLException;

    /**
     * What is known of a foreign key's parent.
     *
     * @param proven whether the filters cannot part a child from its parent
     * @param orphans a query that gives a row if they have
     */
    record Reference(TableName parent, boolean proven, String orphans) {}
}
