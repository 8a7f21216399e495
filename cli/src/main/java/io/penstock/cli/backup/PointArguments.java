package io.penstock.cli.backup;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Label;
import io.penstock.backup.chain.Goal;
import io.penstock.cli.common.Arguments;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which restore point a command is to read. */
final class PointArguments {
    private static final Pattern COMMIT = Pattern.compile("(\\d{1,10})\\.([1-9]\\d{0,17})");

    @Option(
            names = "--to-savepoint",
            paramLabel = "P",
            description = "Stop at the very commit of this savepoint, given by its path or its name.")
    private @Nullable String savepoint;

    @Option(names = "--to-window", paramLabel = "N", description = "Stop at the last restore point of this window.")
    private @Nullable Long window;

    @Option(
            names = "--to-time",
            paramLabel = "T",
            description = "Stop at the last restore point up to this time, such as 2026-03-01T14:30:00Z.")
    private @Nullable String time;

    @Option(
            names = "--before-commit",
            paramLabel = "W.N",
            description = "Stop at the last restore point before this commit, as `backup changes` prints it.")
    private @Nullable String commit;

    @Option(names = "--expect-hash", paramLabel = "HASH", description = "Refuse a chain without this manifest.")
    private @Nullable String expectedHash;

    /** @param hashes of the manifests that the chain must have */
    record Point(Goal goal, List<String> hashes) {}

    /** Returns whether another restore point than the newest is asked for. */
    boolean isGiven() {
        return given() > 0;
    }

    Point in(BackupAccess access) {
        if (given() > 1) {
            throw Arguments.wrong(
                    "Cannot use more than one of --to-window, --to-time, --to-savepoint and --before-commit. Keep one.");
        } else if (savepoint == null) {
            return new Point(goal(), Stream.ofNullable(expectedHash).toList());
        }
        try (Backup backup = access.open()) {
            Label label = Label.require(backup, savepoint);
            return new Point(
                    Goal.window(label.window()),
                    Stream.concat(Stream.ofNullable(expectedHash), Stream.of(label.hash()))
                            .toList());
        }
    }

    private long given() {
        return Stream.of(window != null, time != null, savepoint != null, commit != null)
                .filter(given -> given)
                .count();
    }

    private Goal goal() {
        if (window != null) {
            return Goal.window(window);
        } else if (commit == null) {
            return time == null ? Goal.NEWEST : Goal.time(Arguments.instant("--to-time", time));
        }
        Matcher numbers = COMMIT.matcher(commit.strip());
        if (!numbers.matches()) {
            throw Arguments.wrong(
                    "Cannot read --before-commit %s. Write it as the list of changes prints it, such as 12.345."
                            .formatted(commit));
        }
        return Goal.before(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2)));
    }
}
