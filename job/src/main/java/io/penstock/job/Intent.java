package io.penstock.job;

import java.util.List;

/**
 * What the command line asks of a start.
 *
 * @param replace whether tables that are new to the pipeline lose the rows that the target has in them
 * @param afresh whether every table is copied again, from a new position in the log
 * @param recopy the names of tables that are copied again, as the file would write them
 */
public record Intent(boolean replace, boolean afresh, List<String> recopy) {
    public static final Intent PLAIN = replacing(false);

    public static Intent replacing(boolean replace) {
        return new Intent(replace, false, List.of());
    }
}
