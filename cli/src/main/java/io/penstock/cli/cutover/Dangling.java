package io.penstock.cli.cutover;

import java.util.List;

/**
 * A foreign key that some of the target's rows break, as they do where a filter has left their parents behind.
 *
 * @param declared whether the target has that foreign key, and not only the source
 * @param keys of the first few of those rows, if the table has a key
 */
public record Dangling(
        String table,
        String foreignKey,
        List<String> columns,
        String parent,
        boolean declared,
        long rows,
        List<String> keys) {}
