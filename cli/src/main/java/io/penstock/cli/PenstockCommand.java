package io.penstock.cli;

import io.penstock.cli.backup.BackupCommand;
import io.penstock.cli.backup.RestoreCommand;
import io.penstock.cli.backup.SavepointCommand;
import io.penstock.cli.check.CheckCommand;
import io.penstock.cli.common.FailureWording;
import io.penstock.cli.common.Remedies;
import io.penstock.cli.copy.CopyCommand;
import io.penstock.cli.cutover.CutoverCommand;
import io.penstock.cli.demo.DemoCommand;
import io.penstock.cli.drill.DrillCommand;
import io.penstock.cli.init.InitCommand;
import io.penstock.cli.run.PauseCommand;
import io.penstock.cli.run.RemoveCommand;
import io.penstock.cli.run.ResumeCommand;
import io.penstock.cli.run.RunCommand;
import io.penstock.cli.status.StatusCommand;
import io.penstock.cli.verify.VerifyCommand;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Secrets;
import io.penstock.model.error.Spelling;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The root of the command line, where every failure becomes one last line and an exit code. Whatever a command
 * prints passes a mask for the passwords in its arguments, and has the commands that it advises completed.
 */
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
            CopyCommand.class,
            StatusCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            VerifyCommand.class,
            CutoverCommand.class,
            RemoveCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            SavepointCommand.class,
            DrillCommand.class,
            CompletionCommand.class
        })
public final class PenstockCommand implements Remedies.Owner {
    @Option(names = "--stack-trace", scope = ScopeType.INHERIT, description = "Print the stack trace of an error.")
    private boolean stackTrace;

    private final Remedies remedies = new Remedies();
    private PrintWriter verbatimOut = new PrintWriter(Writer.nullWriter());
    private @Nullable PenstockException failure;

    @Override
    public Remedies remedies() {
        return remedies;
    }

    @Override
    public PrintWriter verbatimOut() {
        return verbatimOut;
    }

    public static int execute(String[] arguments, PrintWriter out, PrintWriter err) {
        return execute(new PenstockCommand(), arguments, out, err);
    }

    /** Throws where the command fails, for a caller whose process must not be ended. */
    public static void executeOrThrow(String[] arguments, PrintWriter out, PrintWriter err) {
        PenstockCommand root = new PenstockCommand();
        int exitCode = execute(root, arguments, out, err);
        if (exitCode != 0) {
            throw root.failure != null
                    ? masked(root.failure, Secrets.maskFor(List.of(arguments)))
                    : new IllegalStateException("The command ended with the exit code " + exitCode);
        }
    }

    /** The caller prints the causes too. */
    private static PenstockException masked(PenstockException failure, UnaryOperator<String> mask) {
        String trace = ExceptionUtils.stringifyException(failure);
        return mask.apply(trace).equals(trace)
                ? failure
                : new PenstockException(failure.code(), mask.apply(String.valueOf(failure.getMessage())));
    }

    private static int execute(PenstockCommand root, String[] arguments, PrintWriter plainOut, PrintWriter plainErr) {
        UnaryOperator<String> mask = Secrets.maskFor(List.of(arguments));
        UnaryOperator<String> rewording = text -> mask.apply(root.remedies.apply(text));
        root.verbatimOut = new PrintWriter(new RewordingWriter(plainOut, mask), true);
        root.remedies.commandIs(List.of(arguments));
        PrintWriter err = new PrintWriter(new RewordingWriter(plainErr, rewording), true);
        return new CommandLine(root)
                .setOut(new PrintWriter(new RewordingWriter(plainOut, rewording), true))
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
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
                                    describe(failure),
                                    suggestion,
                                    command.getCommandSpec().qualifiedName());
                    return root.fail(new PenstockException(ErrorCode.BAD_COMMAND, message), wordingOf(command), err);
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> root.fail(
                        PenstockException.findIn(failure)
                                .orElseGet(() -> new PenstockException(
                                        ErrorCode.INTERNAL,
                                        "Stopped by %s. Run `penstock ... --stack-trace`, and report what it prints."
                                                .formatted(failure),
                                        failure)),
                        wordingOf(command),
                        err))
                .execute(arguments);
    }

    private static FailureWording wordingOf(CommandLine command) {
        return command.getCommand() instanceof FailureWording own ? own : PenstockException::sentence;
    }

    /** Only the first stray argument is named, since the next may be its value, as in {@code --password x}. */
    private static String describe(ParameterException failure) {
        if (!(failure instanceof UnmatchedArgumentException stray)
                || stray.getUnmatched().isEmpty()) {
            return String.valueOf(failure.getMessage());
        }
        String first = stray.getUnmatched().get(0);
        if (stray.isUnknownOption()) {
            // MySQL's client takes a password straight after -p.
            return "Unknown option: '%s'".formatted(first.startsWith("-p") ? "-p" : first.replaceFirst("(?s)=.*", ""));
        }
        // It may be a password that was given apart, or the rest of one that has a space.
        return failure.getCommandLine().getSubcommands().isEmpty()
                ? "The command has more arguments than it takes"
                : "Unknown command: '%s'".formatted(first);
    }

    private int fail(PenstockException failure, FailureWording wording, PrintWriter err) {
        this.failure = failure;
        if (stackTrace) {
            failure.printStackTrace(err);
        }
        failure.all().forEach(problem -> err.println(wording.lineFor(problem)));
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
