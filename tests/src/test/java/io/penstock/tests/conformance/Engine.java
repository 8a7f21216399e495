package io.penstock.tests.conformance;

import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.List;

/** What the shared suites need to know of an engine. */
public interface Engine {
    TestDatabase newSource();

    TestDatabase newTarget();

    /** The ways in which the log can describe a changed row, from the engine's default on. */
    List<String> rowImageSettings(String table);

    /** Whether its log alone does. A pipeline on any other copies the table again, and a changelog stops. */
    default boolean followsTruncate() {
        return true;
    }

    /** What must come before each statement on the table, where the row image is the session's setting and not the table's. */
    default String beforeWriting(String table) {
        return "";
    }

    /** A table's definition, for a target that spells some of its types differently. */
    default String forTarget(String createTable) {
        return createTable;
    }

    /** Makes the log leave a text column out of the updates that do not change it, once it holds a {@link #largeText}. */
    String omitWhenUnchanged(String table, String column);

    /** An expression for a large value that starts with the prefix. */
    String largeText(String prefix);

    /** A type for text of several megabytes. */
    default String hugeTextType() {
        return "mediumtext";
    }

    /** Makes an insert of that id wait until the connection is closed, without holding up the source. */
    Connection holdUpInsert(TestDatabase target, String table, int id);

    /** A name with all that the engine allows to make it awkward, quoted. */
    String awkward(String word);

    String retype(String table, String column, String type);

    /** A relation of the integers from one to the count, in the column {@code n}. */
    String series(int count);
}
