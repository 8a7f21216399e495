package io.penstock.job.cli;

import io.penstock.model.ErrorCode;
import io.penstock.model.PenstockException;
import io.penstock.model.Spelling;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root of the command line, where every failure becomes one last line and an exit code. */
@Command(
        name = "penstock",
        description = "Keeps a live copy of just the rows that match a WHERE.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = PenstockCommand.Version.class,
        subcommands = {
            DemoCommand.class,
            InitCommand.class,
            CheckCommand.class,
            RunCommand.class,
            StatusCommand.class,
            VerifyCommand.class,
            CutoverCommand.class,
            RemoveCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            SavepointCommand.class,
            DrillCommand.class
        })
public final class PenstockCommand {
    @Option(names = "--stack-trace", scope = ScopeType.INHERIT, description = "Print the stack trace of an error.")
    private boolean stackTrace;

    private @Nullable PenstockException failure;

    public static int execute(String[] arguments, PrintWriter out, PrintWriter err) {
        return execute(new PenstockCommand(), arguments, out, err);
    }

    /** For a caller whose process must not be ended. */
    public static void executeOrThrow(String[] arguments, PrintWriter out, PrintWriter err) {
        PenstockCommand root = new PenstockCommand();
        int exitCode = execute(root, arguments, out, err);
        if (exitCode != 0) {
            throw root.failure != null
                    ? root.failure
                    : new IllegalStateException("The command ended with the exit code " + exitCode);
        }
    }

    private static int execute(PenstockCommand root, String[] arguments, PrintWriter out, PrintWriter err) {
        return new CommandLine(root)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((failure, given) -> {
                    CommandLine command = failure.getCommandLine();
                    int depth = command.getParent() == null ? 0 : 1;
                    if (given.length == depth && !command.getSubcommands().isEmpty()) {
                        command.usage(err);
                    }
                    String suggestion = given.length <= depth
                                    || command.getSubcommands().isEmpty()
                            ? ""
                            : Spelling.suggest(
                                    given[depth], command.getSubcommands().keySet());
                    String message = "%s.%s See `%s --help`."
                            .formatted(
                                    failure.getMessage(),
                                    suggestion,
                                    command.getCommandSpec().qualifiedName());
                    return root.fail(new PenstockException(ErrorCode.BAD_COMMAND, message), err);
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> root.fail(
                        PenstockException.findIn(failure)
                                .orElseGet(() -> new PenstockException(
                                        ErrorCode.INTERNAL,
                                        "Stopped by %s. Run again with --stack-trace, and report it."
                                                .formatted(failure),
                                        failure)),
                        err))
                .execute(arguments);
    }

    private int fail(PenstockException failure, PrintWriter err) {
        this.failure = failure;
        if (stackTrace) {
            failure.printStackTrace(err);
        }
        failure.all().forEach(problem -> err.println(problem.sentence()));
        err.flush();
        return failure.code().exitCode();
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Penstock " + PenstockCommand.class.getPackage().getImplementationVersion()
            };
        }
    }
}
