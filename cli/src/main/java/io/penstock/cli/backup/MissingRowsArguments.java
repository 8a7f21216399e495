package io.penstock.cli.backup;

import io.penstock.backup.Backup;
import io.penstock.cli.common.Arguments;
import io.penstock.job.restore.MissingRows;
import io.penstock.job.restore.RestoreRequest;
import io.penstock.model.error.Counts;
import io.penstock.model.table.TableName;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code restore --missing-only}, and what it prints. */
final class MissingRowsArguments {
    @Option(
            names = "--missing-only",
            description =
                    "Insert the rows whose keys the target lacks, in one transaction, and touch no other. The target may be the backup's source.")
    private boolean missingOnly;

    @Option(
            names = "--where",
            paramLabel = "SQL",
            description = "With --missing-only: only the rows that meet this condition, in the target's SQL.")
    private @Nullable String where;

    @Option(names = "--dry-run", description = "With --missing-only: count the rows, try them, and take them back.")
    private boolean dryRun;

    boolean isChosen() {
        if (!missingOnly && (where != null || dryRun)) {
            throw Arguments.wrong("Cannot use %s without --missing-only. Add that, or leave this out."
                    .formatted(dryRun ? "--dry-run" : "--where"));
        }
        return missingOnly;
    }

    void run(RestoreRequest request, boolean forced, Path scratch, PrintWriter out) {
        String condition = condition();
        out.println("Checking the backup in " + request.backup().location() + ".");
        out.flush();
        try (Backup backup = request.backup().open()) {
            MissingRows rows = new MissingRows(request, backup, forced);
            out.printf("Looking for the rows of %s that %s lacks.%n", rows.point(), request.target());
            rows.notes().forEach(note -> out.println("  " + note));
            out.flush();
            Map<TableName, Long> counts = new LinkedHashMap<>(rows.insert(condition, dryRun, scratch));
            counts.values().removeIf(count -> count == 0);
            counts.forEach((table, count) -> out.printf("  %s: %s%n", table, Counts.of(count, "row")));
            long total = counts.values().stream().mapToLong(Long::longValue).sum();
            out.println(
                    total == 0
                            ? "No %srow is missing, so nothing was inserted. If a delete came before this restore point, choose an earlier one with --before-commit or --to-time."
                                    .formatted(condition == null ? "" : "such ")
                            : (dryRun ? "Would insert %s. No row was changed." : "Inserted %s.")
                                    .formatted(Counts.of(total, "row")));
        }
    }

    /** The condition stands inside our own statement, which a semicolon could end. */
    private @Nullable String condition() {
        if (where == null) {
            return null;
        }
        String condition = where.replaceFirst("(?i)^\\s*where\\s", "").replaceFirst("[;\\s]+\\z", "");
        if (condition.isBlank() || condition.contains(";")) {
            throw Arguments.wrong(
                    "Cannot use --where: it must be one condition, without a semicolon, as in \"tenant_id = 42\".");
        }
        return condition;
    }
}
