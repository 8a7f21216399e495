package io.penstock.job.cli;

import io.penstock.job.Intent;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What `run` and `check` both take. */
final class RecopyArgument {
    @Option(
            names = "--recopy",
            paramLabel = "TABLE",
            arity = "0..1",
            fallbackValue = "",
            description =
                    "Copy this table again, and merge the difference. Without a name: every table, from a new position in the log.")
    private List<String> tables = new ArrayList<>();

    Intent intent(boolean replace) {
        boolean afresh = tables.contains("");
        return new Intent(replace, afresh, afresh ? List.of() : List.copyOf(tables));
    }
}
