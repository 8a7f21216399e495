package io.penstock.sinks.sql.database;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words the features of a scope's tables as one engine's statements, or says why it cannot. It changes nothing. */
public interface FeatureSql {
    /** This reason follows the word "because". */
    String NOT_PORTABLE = "only an ordinary index of whole columns and all rows can be built from another engine's";

    /** The pattern matches a check that compares a column with a number, as each server prints it. */
    Pattern BOUND = Pattern.compile(
            "CHECK \\(+(?:`[^`]+`|\"[^\"]+\"|\\w+) ([<>]=?|<>|=) (-?)[(']?(-?\\d+(?:\\.\\d+)?)[)']?(?:::(?:numeric|integer|bigint))?\\)+");

    String dialect();

    /** Returns the table's name on the target. */
    TableName nameOf(TablePlan table);

    String quote(String name);

    String quote(TableName table);

    /** Returns what the target's own tables have, by the plans' ids. One that is missing has no entry. */
    Map<Long, List<Feature>> present(List<TablePlan> tables) throws SQLException;

    /** Returns, by the plans' ids, a text that is another once the table has been dropped and made again, and only then. Returns empty if the server has none. */
    default Map<Long, String> births(List<TablePlan> tables) throws SQLException {
        return Map.of();
    }

    Translator translator();

    /** Returns a feature of a table of this dialect, with the names that the target has for what it uses. */
    default Feature withOurNames(TablePlan table, Feature feature) {
        return feature;
    }

    /** Says that the feature with this id is built too, and so meets the needs of those that are worded after it. */
    default void expect(String id) {}

    /** The index may be of another dialect. A unique index must never be stricter than the source's. */
    List<BuildStep> index(BuildStep.Maker maker, Feature.Index index) throws SQLException;

    /**
     * Turns the index that a created table has on its key into the source's, which is of this dialect. There is no step if it is that
     * already.
     */
    List<BuildStep> key(BuildStep.Maker maker, Feature.Index wanted, Feature.Index present) throws SQLException;

    List<BuildStep> columnDefault(BuildStep.Maker maker, Feature.Default value) throws SQLException;

    /** There is no step for a column that must take NULL here. It may be of another dialect. */
    List<BuildStep> notNull(BuildStep.Maker maker, Column column) throws SQLException;

    /** Words any feature that has no method of its own here. */
    default List<BuildStep> other(BuildStep.Maker maker, Feature feature) throws SQLException {
        return List.of(
                feature instanceof Feature.Worded worded
                        ? maker.worded(worded.timing(), worded.sql())
                        : maker.leftOut("Penstock cannot create it"));
    }

    List<BuildStep> check(BuildStep.Maker maker, Feature.Check check) throws SQLException;

    /** Returns another dialect's check in this one's words, if it compares a column of exact numbers with a number, which means the same everywhere. */
    default Optional<Feature.Check> translate(TablePlan table, Feature.Check check) {
        Matcher bound = BOUND.matcher(check.sql());
        boolean isPortable = bound.matches()
                && check.columns().size() == 1
                && table.output().columns().stream()
                        .filter(column -> column.name().equals(check.columns().get(0)))
                        .map(column -> column.portable().family())
                        .anyMatch(family ->
                                family == PortableType.Family.INTEGER || family == PortableType.Family.DECIMAL);
        return isPortable
                ? Optional.of(new Feature.Check(
                        check.name(),
                        check.columns(),
                        "CHECK (%s %s %s)"
                                .formatted(
                                        quote(check.columns().get(0)), bound.group(1), bound.group(2) + bound.group(3)),
                        List.of()))
                : Optional.empty();
    }

    List<BuildStep> foreignKey(BuildStep.Maker maker, Feature.ForeignKey key, Reference reference) throws SQLException;

    /** Refuses an account that could not take the steps, or write to the tables afterwards. It needs autocommit. */
    void requireGrants(List<BuildStep> steps) throws SQLException;

    /**
     * What is known of a foreign key's parent.
     *
     * @param proven whether the filters cannot part a child from its parent
     * @param orphans a query that gives a row if they have
     */
    record Reference(TableName parent, boolean proven, String orphans) {}
}
