package io.penstock.cli.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.write.Pruning;
import io.penstock.cli.common.Arguments;
import io.penstock.job.pipeline.BackupBlock;
import io.penstock.model.error.Counts;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "prune",
        description =
                "Deletes the windows before the newest compaction, and files that no manifest lists. Safe to kill, and beside a running job.")
final class BackupPruneCommand extends ChainCommand {
    @Option(
            names = "--keep",
            paramLabel = "TIME",
            description = "Keep every restore point of the last TIME, such as 7d.")
    private @Nullable String keep;

    @Option(names = "--keep-from-window", paramLabel = "N", description = "Keep window N, and every later one.")
    private long keepFromWindow = Long.MAX_VALUE;

    @Option(names = "--dry-run", description = "Say what would go, and delete nothing.")
    private boolean dryRun;

    public record Report(long oldestWindow, int objects, boolean deleted) {}

    @Override
    Outcome execute(Backup backup) {
        if (keep != null && BackupBlock.mayMeanMonths(keep)) {
            throw Arguments.wrong(
                    "Cannot tell whether --keep %s means months or minutes. Write days, as in 180d, or minutes, as in 30min."
                            .formatted(keep));
        }
        long keepFromMillis = keep == null
                ? Long.MAX_VALUE
                : Instant.now().minus(Arguments.period("--keep", keep)).toEpochMilli();
        Pruning pruning = Pruning.plan(backup, new Goal(keepFromWindow, keepFromMillis));
        if (!dryRun) {
            pruning.carryOut(backup);
        }
        Report report = new Report(pruning.floor(), pruning.keys().size(), !dryRun);
        return new Outcome(
                0,
                report,
                List.of(
                        report.objects() == 0
                                ? "Nothing to delete. The chain starts at window %d, and can be cut only at a compaction."
                                        .formatted(report.oldestWindow())
                                : String.format(
                                        Locale.ROOT,
                                        dryRun
                                                ? "Would delete %s. The chain would start at window %d."
                                                : "Deleted %s. The chain starts at window %d.",
                                        Counts.of(report.objects(), "object"),
                                        report.oldestWindow())));
    }
}
