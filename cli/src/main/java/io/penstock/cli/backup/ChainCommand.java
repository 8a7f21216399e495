package io.penstock.cli.backup;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.KeyReference;
import io.penstock.cli.common.BackupArguments;
import io.penstock.cli.common.JsonReport;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that reports on one backup. */
abstract class ChainCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private final BackupArguments backup = new BackupArguments();

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    /** What a command found, for scripts and for people. */
    record Outcome(int exitCode, Object report, List<String> lines) {}

    abstract Outcome execute(Backup backup);

    @Nullable
    KeyReference signingKey() {
        return null;
    }

    @Override
    public final Integer call() throws IOException {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        try (Backup opened = backup.access(signingKey()).open()) {
            Outcome outcome = execute(opened);
            if (json) {
                JsonReport.print(outcome.report(), requireNonNull(spec));
            } else {
                outcome.lines().forEach(out::println);
            }
            return outcome.exitCode();
        }
    }

    /** Runs a check, and returns the damage that it found, if any. */
    static @Nullable PenstockException damageFoundBy(Runnable check) {
        try {
            check.run();
            return null;
        } catch (PenstockException e) {
            if (e.code() != ErrorCode.BACKUP_DAMAGED) {
                throw e;
            }
            return e;
        }
    }
}
