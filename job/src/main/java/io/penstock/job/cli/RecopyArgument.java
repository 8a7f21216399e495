package io.penstock.job.cli;

import io.penstock.job.Intent;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What `run` and `check` both take. */
final class RecopyArgument {
    // No argument can hold it. Picocli would take an empty fallback for none at all.
    private static final String EVERY_TABLE = "\0";

    @Option(
            names = "--recopy",
            paramLabel = "TABLE",
            arity = "0..1",
            fallbackValue = EVERY_TABLE,
            description =
                    "Copy this table again, and merge the difference. Without a name: every table, from a new position in the log.")
    private List<String> tables = new ArrayList<>();

    Intent intent(boolean replace) {
        boolean afresh = tables.contains(EVERY_TABLE);
        return new Intent(replace, afresh, afresh ? List.of() : List.copyOf(tables));
    }
}
