package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.parquet.Operation;
import io.penstock.cli.common.Arguments;
import io.penstock.cli.common.BackupArguments;
import io.penstock.cli.common.Remedies;
import io.penstock.cli.common.TemporaryFolder;
import io.penstock.job.history.ChangeHistory;
import io.penstock.job.history.ChangeQuery;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "changes",
        description = "Lists a table's changes, oldest first, with their commit times and the rows before and after.")
final class BackupChangesCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private final BackupArguments backup = new BackupArguments();

    @Option(names = "--table", paramLabel = "NAME", required = true, description = "The table.")
    private @Nullable String table;

    @Option(
            names = "--op",
            paramLabel = "WHAT",
            split = ",",
            description =
                    "Only these of insert, update, delete and truncate. A delete includes the rows that a TRUNCATE removed.")
    private List<String> operations = new ArrayList<>();

    @Option(
            names = "--key",
            paramLabel = "K",
            description =
                    "Only the row with this key, such as 42. The values of several columns have commas between them.")
    private @Nullable String key;

    @Option(names = "--since", paramLabel = "T", description = "Only from this time on, such as 2026-03-01T14:30:00Z.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "T", description = "Only up to this time.")
    private @Nullable String until;

    @Option(names = "--json", description = "Print a JSON array, with one change to a line.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        ChangeQuery query = query();
        try (TemporaryFolder scratch = new TemporaryFolder("penstock-changes-");
                Backup opened = backup.access(null)
                        .downloadingTo(scratch.path().resolve("downloads"))
                        .open()) {
            ChangeHistory history = new ChangeHistory(opened, query);
            ChangeListing listing = new ChangeListing(out, Remedies.verbatimOutOf(spec), json);
            history.forEach(scratch.path(), listing::print);
            listing.end(history, query);
        }
        return 0;
    }

    private ChangeQuery query() {
        long sinceMillis =
                since == null ? 0 : Arguments.instant("--since", since).toEpochMilli();
        long untilMillis = until == null
                ? Long.MAX_VALUE
                : Arguments.instant("--until", until).toEpochMilli();
        if (sinceMillis > untilMillis) {
            throw Arguments.wrong("Cannot use a --since that is later than --until. Swap them.");
        }
        return new ChangeQuery(
                requireNonNull(table),
                operations.stream().map(BackupChangesCommand::operation).collect(Collectors.toSet()),
                key,
                sinceMillis,
                untilMillis);
    }

    private static Operation operation(String word) {
        return Arrays.stream(Operation.values())
                .filter(operation -> operation.name().equalsIgnoreCase(word.strip()))
                .findFirst()
                .orElseThrow(() -> Arguments.wrong(
                        "Cannot read --op %s. Write insert, update, delete or truncate.".formatted(word)));
    }
}
